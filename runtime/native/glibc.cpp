#include "runtime/native/glibc.h"

#include <linux/futex.h>

namespace jdump::runtime {

spi::AddressRange pthreadRecordOf(const spi::Process& process, const ImageThread& thread) {
  constexpr Address kSize = 2304;
  const Address pointer = process.architecture().threadPointer(thread);
  const bool isBelow = process.architecture().threadRecordIsBelowPointer && pointer > kSize;
  return isBelow ? spi::AddressRange{pointer - kSize, pointer}
                 : spi::AddressRange{pointer, pointer + kSize};
}

// A pointer lies at the thread pointer, or with musl on AArch64 just below it.
bool isStackZeroed(const spi::Process& process, const ImageThread& thread) {
  const Address pointer = process.architecture().threadPointer(thread);
  const auto isZero = [&](Address at) { return process.memory().tryWord(at) == 0U; };
  return isZero(pointer) &&
         (!process.architecture().threadRecordIsBelowPointer || isZero(pointer - spi::kWordSize));
}

// glibc's private locks, conditions and semaphores wait on futexes too, so the words that follow
// the futex must look like a mutex's.
std::optional<MutexWait> mutexWaitOf(const spi::Process& process, const ImageThread& thread) {
  enum MutexWord : Address { Futex = 0, Owner = 2, Users = 3, Kind = 4 };
  constexpr std::uint32_t kContended = 2;
  constexpr std::uint32_t kKindLimit = 1 << 10;
  constexpr std::uint32_t kRobust = 16;

  const auto call = process.futexCallOf(thread);
  if (!call) return std::nullopt;
  const auto [mutex, operation, expected, timeout] = *call;
  const auto word = [&, at = mutex](MutexWord index) -> std::uint64_t {
    // Another kind of futex may be the last word of its mapping.
    return index == Futex ? process.memory().u32(at)
                          : process.memory().unsignedIfMapped(at + 4 * index, 4).value_or(0);
  };

  const std::uint64_t command = operation & (FUTEX_PRIVATE_FLAG - 1);
  const bool inheritsPriority = command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI2;
  const bool waits = (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET) &&
                     word(Futex) == static_cast<std::uint32_t>(expected);
  if (!inheritsPriority && !waits) return std::nullopt;
  const bool futexNamesOwner = inheritsPriority || (word(Kind) & kRobust) != 0;
  const bool isHeld =
      futexNamesOwner ? (word(Futex) & FUTEX_TID_MASK) == word(Owner) : word(Futex) == kContended;
  if (!isHeld || word(Users) == 0 || word(Kind) >= kKindLimit) return std::nullopt;
  return MutexWait{mutex, static_cast<std::int32_t>(word(Owner)), timeout != 0};
}

std::optional<std::chrono::nanoseconds> deadlineOf(const spi::Process& process,
                                                   const ImageThread& thread) {
  const auto call = process.systemCallOf(thread);
  if (!call || !call->wasAsleep ||
      (call->number != process.architecture().futexCall && !process.futexCallOf(thread)))
    return std::nullopt;
  const auto [futex, operation, expected, time] = call->arguments;
  if (static_cast<std::uint32_t>(operation) != FUTEX_WAIT_BITSET_PRIVATE || time == 0)
    return std::nullopt;
  return std::chrono::seconds(process.memory().u32(time)) +
         std::chrono::nanoseconds(process.memory().u32(time + spi::kWordSize));
}

// __abort_msg points to a 32-bit size, which the text follows.
std::optional<std::string> readAbortMessage(const spi::Memory& memory, const spi::Module& library) {
  const auto variable = library.exportedSymbol("__abort_msg");
  const Address record = variable ? memory.word(*variable) : 0;
  if (record == 0) return std::nullopt;
  const std::string text = memory.cString(record + 4);
  return text.substr(0, text.find_last_not_of('\n') + 1);
}

}  // namespace jdump::runtime
