#include "javalib/classfile/synchronized_blocks.h"

#include <algorithm>
#include <map>

namespace jdump::javalib {

SynchronizedBlocks::SynchronizedBlocks(const std::string& code,
                                       const std::vector<ExceptionHandler>& handlers,
                                       bool isSynchronized)
    : isSynchronized_(isSynchronized) {
  constexpr char kMonitorEnter = '\xc2';
  constexpr char kMonitorExit = '\xc3';
  // The handler stores the exception, loads the object, and exits.
  constexpr std::size_t kHandlerBytes = 9;
  std::map<Address, std::vector<spi::AddressRange>> rangesByTarget;
  for (const ExceptionHandler& handler : handlers) {
    if (handler.catchesAll) rangesByTarget[handler.target].push_back(handler.covered);
  }
  for (auto& [target, ranges] : rangesByTarget) {
    const Address enter = ranges.front().begin - 1;
    if (enter < code.size() && code[enter] == kMonitorEnter &&
        code.find(kMonitorExit, target) - target < kHandlerBytes) {
      blocks_.push_back({static_cast<std::int32_t>(enter), std::move(ranges)});
    }
  }
  std::sort(blocks_.begin(), blocks_.end(),
            [](const Block& a, const Block& b) { return a.enter < b.enter; });
}

void SynchronizedBlocks::addLines(StackFrame& frame, const LineAt& lineAt) const {
  const std::int32_t bci = frame.location.bci.value_or(-1);
  std::vector<std::int32_t> enters;
  if (isSynchronized_) enters.push_back(0);
  for (const Block& block : blocks_) {
    const auto covers = [&](const spi::AddressRange& range) {
      return range.contains(static_cast<Address>(bci));
    };
    // Not every VM lists the monitor that the frame is still entering.
    const bool isEntering = block.enter == bci && enters.size() < frame.locks.size();
    if (isEntering || std::any_of(block.ranges.begin(), block.ranges.end(), covers)) {
      enters.push_back(block.enter);
    }
  }
  if (enters.size() != frame.locks.size()) return;
  for (std::size_t i = 0; i < enters.size(); ++i) {
    frame.locks[enters.size() - 1 - i].line = lineAt(enters[i]);
  }
}

}  // namespace jdump::javalib
