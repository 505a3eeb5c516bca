#include "readers/live/snapshot.h"

#include <algorithm>

namespace jdump::readers::live {

Snapshot::Snapshot(const LiveProcess& process, std::vector<Address> expected)
    : process_(process),
      expected_(std::move(expected)),
      memory_(std::make_shared<PageCopies>(process.id())) {
  constexpr std::size_t kUsualStackPages = 3;
  memory_->reserve(expected_.size() + kUsualStackPages * listThreads(process.id()).size());
}

void Snapshot::fill(StoppedThreads stopped) {
  // A leaf function may keep data below the stack pointer.
  constexpr Address kRedZone = 128;
  // A stack may lie in a mapping that has much else.
  constexpr Address kLargestStack = 2 << 20;
  stopped_ = std::move(stopped);
  memory_->setMappings(process_.readMappings());
  for (const StoppedThread& thread : stopped_) {
    const Mapping* stack = mappingAt(memory_->mappings(), thread.stackPointer);
    if (stack == nullptr) continue;
    const Address end = std::min(stack->range.end, thread.stackPointer + kLargestStack);
    for (Address page = (thread.stackPointer - kRedZone) & ~(elf::kPageSize - 1); page < end;
         page += elf::kPageSize) {
      expected_.push_back(page);
    }
  }
  memory_->copyAhead(std::move(expected_));
}

CoreSource Snapshot::asCore() const {
  struct Owner {
    std::string headers;
    std::shared_ptr<const PageCopies> memory;
  };
  std::vector<elf::Segment> segments;
  std::ranges::transform(memory_->mappings(), std::back_inserter(segments), segmentFor);
  const auto owner = std::make_shared<Owner>(
      Owner{process_.coreHeaders(stopped_, memory_->mappings(), segments), memory_});
  return {owner, std::as_bytes(std::span(owner->headers)), memory_.get()};
}

}  // namespace jdump::readers::live
