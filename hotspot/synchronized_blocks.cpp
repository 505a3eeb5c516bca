#include "hotspot/synchronized_blocks.h"

#include <algorithm>
#include <map>

#include "hotspot/method_tables.h"

namespace jdump::hotspot {

std::vector<SynchronizedBlocks::Block> SynchronizedBlocks::read(const Method& method) const {
  constexpr char kMonitorEnter = '\xc2';
  constexpr char kMonitorExit = '\xc3';
  // The handler stores the exception, loads the object, and exits.
  constexpr std::size_t kHandlerBytes = 9;
  std::map<std::uint16_t, std::vector<spi::AddressRange>> rangesByTarget;
  for (const ExceptionHandler& handler : readExceptionHandlers(vm_, method.constMethod)) {
    if (handler.catchesAll) rangesByTarget[handler.target].push_back({handler.begin, handler.end});
  }
  const std::string code = vm_.memory.text(method.bytecodes.begin, method.bytecodes.size());
  std::vector<Block> blocks;
  for (auto& [target, ranges] : rangesByTarget) {
    const Address enter = ranges.front().begin - 1;
    if (enter < code.size() && code[enter] == kMonitorEnter &&
        code.find(kMonitorExit, target) - target < kHandlerBytes) {
      blocks.push_back({static_cast<std::int32_t>(enter), std::move(ranges)});
    }
  }
  std::sort(blocks.begin(), blocks.end(),
            [](const Block& a, const Block& b) { return a.enter < b.enter; });
  return blocks;
}

void SynchronizedBlocks::addLines(const Method& method, StackFrame& frame) const {
  if (frame.locks.empty() || !frame.location.bci) return;
  if (!blocks_.contains(&method)) {
    blocks_[&method] = spi::ifReadable([&] { return read(method); }).value_or(std::vector<Block>());
  }
  const std::int32_t bci = *frame.location.bci;
  std::vector<std::int32_t> enters;
  if (method.isSynchronized) enters.push_back(0);
  for (const Block& block : blocks_.at(&method)) {
    const auto covers = [&](const spi::AddressRange& range) {
      return range.contains(static_cast<Address>(bci));
    };
    if (block.enter == bci || std::any_of(block.ranges.begin(), block.ranges.end(), covers)) {
      enters.push_back(block.enter);
    }
  }
  if (enters.size() != frame.locks.size()) return;
  for (std::size_t i = 0; i < enters.size(); ++i) {
    frame.locks[enters.size() - 1 - i].line = method.at(enters[i]).line;
  }
}

}  // namespace jdump::hotspot
