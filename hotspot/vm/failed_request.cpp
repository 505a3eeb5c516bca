#include "hotspot/vm/failed_request.h"

#include <algorithm>

#include "spi/failure.h"

namespace jdump::hotspot {
namespace {

/// A MemAllocator is a vtable, in JDK 11 the heap, and then the thread, a class and a size in
/// words.
std::optional<std::uint64_t> requestIn(const Vm& vm, spi::AddressRange frame, Address thread) {
  constexpr std::uint64_t kMostWords = std::uint64_t{1} << 32;
  const std::int64_t threadIndex = vm.rules.feature() < 12 ? 2 : 1;
  for (Address at = frame.begin; spi::plusWords(at, threadIndex + 2) < frame.end; at += kWordSize) {
    const auto word = [&](std::int64_t index) { return vm.memory.word(spi::plusWords(at, index)); };
    if (word(threadIndex) != thread || vm.process.moduleAt(word(0)) != &vm.libjvm) continue;
    const bool hasClass = vm.memory.tryWord(word(threadIndex + 1)).has_value();
    const std::uint64_t words = word(threadIndex + 2);
    if (hasClass && words != 0 && words < kMostWords) return words * kWordSize;
  }
  return std::nullopt;
}

/// The allocator is a variable of the function that called it.
std::uint64_t failedRequest(const Vm& vm, JavaThread thread) {
  constexpr Address kLargestFrame = 4096;
  const JavaStack stack = thread.stack({.nativeFrames = true});
  const std::vector<NativeFrame>& frames = stack.nativeFrames;
  const auto isInAllocator = [](const NativeFrame& frame) {
    return frame.location.function.value_or("").starts_with("MemAllocator::");
  };
  const auto caller =
      std::find_if_not(std::ranges::find_if(frames, isInAllocator), frames.end(), isInAllocator);
  const Address begin = caller != frames.end() ? caller->stackPointer.value_or(0) : 0;
  const auto next = std::find_if(
      caller, frames.end(), [&](const NativeFrame& frame) { return frame.stackPointer > begin; });
  if (begin != 0 && next != frames.end()) {
    const spi::AddressRange frame{begin, std::min(*next->stackPointer, begin + kLargestFrame)};
    if (const auto bytes = requestIn(vm, frame, thread.vmAddress().value_or(0))) return *bytes;
  }
  spi::unavailable("the allocator's record of it was not found");
}

}  // namespace

void noteFailedRequest(const Vm& vm, Crash& crash) {
  // JDK 8 keeps the size only in registers.
  if (crash.cause != Crash::Cause::OutOfMemory || crash.message != "Java heap space" ||
      !crash.thread || vm.rules.feature() < 11)
    return;
  const auto thread = crash.thread->isVirtual() ? crash.thread->carrier() : crash.thread;
  if (thread)
    crash.wantedBytes = vm.gaps.readDetail("the size of the request that failed",
                                           [&] { return failedRequest(vm, *thread); });
}

}  // namespace jdump::hotspot
