#include "runtime/native/private_memory.h"

#include <algorithm>
#include <array>
#include <map>

#include "runtime/native/glibc.h"

namespace jdump::runtime {
namespace {

bool isWritten(const spi::Memory& memory, Address page) {
  static constexpr std::array<std::byte, spi::kPageSize> kZeros{};
  const auto bytes = memory.lend(page);
  return bytes.size() >= spi::kPageSize &&
         std::memcmp(bytes.data(), kZeros.data(), spi::kPageSize) != 0;
}

/// A stack is used from its top, so a long run of zeros is its end.
std::uint64_t writtenBytesOfStack(const spi::Memory& memory, spi::AddressRange stack) {
  constexpr Address kLongestGap = 16 * spi::kPageSize;
  Address lowest = stack.end;
  for (Address page = stack.end; page > stack.begin && lowest - page < kLongestGap;) {
    page -= spi::kPageSize;
    if (isWritten(memory, page)) lowest = page;
  }
  return stack.end - lowest;
}

/// The end of each stack, by its beginning.
std::map<Address, Address> findStacks(const spi::Process& process,
                                      std::span<const spi::AddressRange> ranges,
                                      std::span<const JavaThread> threads) {
  std::map<Address, Address> stacks;
  // A stack begins with its mapping, above a guard. Another mapping may have merged with its end.
  const auto add = [&](Address inside, Address end) {
    const auto range = std::ranges::upper_bound(ranges, inside, {}, &spi::AddressRange::end);
    if (range == ranges.end() || !range->contains(inside)) return;
    stacks.emplace(range->begin, end > inside && end < range->end
                                     ? spi::alignUp(end, spi::kPageSize)
                                     : range->end);
  };
  for (const ImageThread& thread : process.facts().threads) {
    if (const auto sp = process.topFrame(thread).registers.at(process.architecture().sp))
      add(*sp, pthreadRecordOf(process, thread).end);
  }
  // A core that the VM made from a child of its own has the registers of only one thread.
  for (const JavaThread thread : threads) {
    if (thread.isVirtual() || thread.imageThread() || thread.stackSections().size() < 2) continue;
    const StackSection native = thread.stackSections().front();
    add(native.base + native.size - 1, native.base + native.size);
  }
  return stacks;
}

/// `ranges` are in order.
std::uint64_t bytesInPage(std::span<const spi::AddressRange> ranges, Address page) {
  const Address end = page + spi::kPageSize;
  std::uint64_t bytes = 0;
  for (auto each = std::ranges::upper_bound(ranges, page, {}, &spi::AddressRange::end);
       each != ranges.end() && each->begin < end; ++each) {
    bytes += std::min(each->end, end) - std::max(each->begin, page);
  }
  return std::min<std::uint64_t>(bytes, spi::kPageSize);
}

void addOtherPage(const spi::Memory& memory, Address page,
                  std::span<const spi::AddressRange> buffers, PrivateMemory& measured) {
  const std::uint64_t ofBuffers = bytesInPage(buffers, page);
  measured.buffersElsewhere += ofBuffers;
  if (isWritten(memory, page)) measured.other.usedBytes += spi::kPageSize - ofBuffers;
}

}  // namespace

PrivateMemory measurePrivateMemory(const spi::Process& process,
                                   std::vector<spi::AddressRange> leftOut,
                                   std::vector<spi::AddressRange> buffers,
                                   std::span<const JavaThread> threads) {
  const spi::Memory& memory = process.memory().unrecorded();
  const std::vector<spi::AddressRange> ranges = process.anonymousRanges();
  const std::map<Address, Address> stacks = findStacks(process, ranges, threads);
  const Address programBreak = programBreakOf(process).value_or(0);
  std::ranges::sort(leftOut, {}, &spi::AddressRange::end);
  std::ranges::sort(buffers, {}, &spi::AddressRange::end);
  // Under another malloc(), data that only looks like one of glibc's blocks must not pass for one.
  const bool hasArena = std::ranges::any_of(ranges, [&](const spi::AddressRange& range) {
    return range.contains(programBreak - 1) ||
           mallocBlockAt(memory, range).value_or(MallocBlock()).beginsArena;
  });
  PrivateMemory measured;
  for (const spi::AddressRange& range : ranges) {
    if (range.contains(programBreak - 1)) {
      measured.malloc.usedBytes += range.size();
      ++*measured.malloc.count;
      continue;
    }
    for (Address at = spi::alignUp(range.begin, spi::kPageSize), size = 0; at < range.end;
         at += size) {
      const auto stack = stacks.find(at);
      const auto known = std::ranges::upper_bound(leftOut, at, {}, &spi::AddressRange::end);
      const bool isLeftOut = known != leftOut.end() && known->contains(at);
      const auto block =
          isLeftOut || !hasArena ? std::nullopt : mallocBlockAt(memory, {at, range.end});
      if (isLeftOut) {
        size = spi::alignUp(std::min(known->end, range.end) - at, spi::kPageSize);
      } else if (stack != stacks.end()) {
        size = spi::alignUp(stack->second - at, spi::kPageSize);
        measured.stacks.usedBytes += writtenBytesOfStack(memory, {at, at + size});
        ++*measured.stacks.count;
      } else if (block) {
        size = block->size;
        measured.malloc.usedBytes += size;
        if (block->beginsArena) ++*measured.malloc.count;
      } else {
        size = spi::kPageSize;
        addOtherPage(memory, at, buffers, measured);
      }
    }
  }
  return measured;
}

}  // namespace jdump::runtime
