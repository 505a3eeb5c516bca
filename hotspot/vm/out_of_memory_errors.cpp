// The VM's counter of errors for the heap also counts those for threads, for native memory, and the
// first few for Metaspace. So it gives only their number, and the causes come from the VM's log of
// its latest exceptions.
#include "hotspot/vm/out_of_memory_errors.h"

#include <algorithm>

#include "hotspot/vm/fatal_error.h"
#include "hotspot/vm/libjvm_symbols.h"
#include "hotspot/vm/native_memory.h"

namespace jdump::hotspot {
namespace {

/// A slim core keeps these numbers.
enum class ErrorCause : std::uint64_t { Heap, Metaspace, Thread, LongArray, Other };

/// The log ends with its capacity, the next index, the number of records, and their address.
std::pair<Address, std::uint32_t> findExceptionRecords(const Vm& vm, const spi::Memory& memory) {
  constexpr Address kLargestLog = 512;
  const Address log = memory.word(requireStaticMember(vm.libjvm, "Events", "_exceptions"));
  if (log == 0) spi::unavailable("the VM ran with -XX:-LogEvents");
  const auto capacity = vm.flags.value("LogEventsBufferEntries", 4);
  for (Address at = log; at < log + kLargestLog; at += kWordSize) {
    if (memory.u32(at) != capacity) continue;
    const std::uint32_t next = memory.u32(at + 4);
    const std::uint32_t count = memory.u32(at + 8);
    if (count == capacity ? next < count : next == count)
      return {memory.word(spi::plusWords(at, 2)), count};
  }
  spi::unavailable("this release logs its exceptions in a way that is not known");
}

/// The size of a record differs by release, but each has a pointer to its text just before that.
std::vector<std::string> loggedExceptions(const Vm& vm) {
  constexpr std::uint32_t kMostRecords = 10'000;
  constexpr Address kLargestRecord = 2048;
  // The messages may hold the program's data, which a slim core must not.
  const spi::Memory& memory = vm.process.memory().unrecorded();
  const auto [records, count] = findExceptionRecords(vm, memory);
  std::vector<std::string> texts;
  for (Address at = records, last = at; texts.size() < std::min(count, kMostRecords);
       at += kWordSize) {
    if (at - last > kLargestRecord) spi::corrupt("the VM's log of exceptions is damaged");
    if (memory.word(at) != at + kWordSize) continue;
    texts.push_back(memory.cString(at + kWordSize));
    last = at;
  }
  return texts;
}

/// The errors that the VM makes in advance are logged with no message, but with the source file
/// that threw them. None if it is no OutOfMemoryError, or the text was cut before it says which.
std::optional<ErrorCause> causeOfError(std::string_view text) {
  const auto mentions = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(
        words, [&](std::string_view each) { return text.find(each) != std::string_view::npos; });
  };
  if (!text.starts_with("Exception <a 'java/lang/OutOfMemoryError'")) return std::nullopt;
  if (mentions({"native thread"})) return ErrorCause::Thread;
  if (mentions({"/memAllocator.", "/collectedHeap."})) return ErrorCause::Heap;
  if (mentions({"/metaspace."})) return ErrorCause::Metaspace;
  if (mentions({"rrayKlass.", "/klass."})) return ErrorCause::LongArray;
  return mentions({", line "}) ? std::optional(ErrorCause::Other) : std::nullopt;
}

std::vector<std::uint64_t> loggedCauses(const Vm& vm) {
  return vm.process.search("what the OutOfMemoryErrors were for", [&] {
    std::vector<std::uint64_t> causes;
    for (const std::string& text : loggedExceptions(vm)) {
      if (const auto cause = causeOfError(text))
        causes.push_back(static_cast<std::uint64_t>(*cause));
    }
    return causes;
  });
}

/// Whether there has been an error for the heap, for Metaspace or for too long an array. Only those
/// set off -XX:+HeapDumpOnOutOfMemoryError, which the VM notes even without that option.
bool hasReportedError(const Vm& vm) {
  return vm.memory.u32(requireSymbol(
             vm.libjvm, "_ZZ25report_java_out_of_memoryPKcE22out_of_memory_reported")) != 0;
}

bool hasMetaspaceRoom(const Vm& vm) {
  const std::uint64_t limit =
      std::min(metaspaceLimit(vm).value_or(UINT64_MAX),
               vm.flags.value("CompressedClassSpaceSize", kWordSize).value_or(UINT64_MAX));
  return metaspaceUse(vm).usedBytes < limit / 2;
}

}  // namespace

void countOutOfMemoryErrors(const Vm& vm, Health& health) {
  const auto counter = [&](std::string_view kind) -> std::uint64_t {
    return vm.memory.u32(requireStaticMember(vm.libjvm, "Exceptions",
                                             fmt::format("_out_of_memory_error_{}_errors", kind)));
  };
  const std::uint64_t forMetaspace = counter("metaspace") + counter("class_metaspace");
  std::uint64_t& left = health.unexplainedErrors;
  left = counter("java_heap") + forMetaspace;
  // Under -XX:+ExitOnOutOfMemoryError none is thrown. If the thread is known, it counts as a crash.
  if (left == 0 && vm.process.facts().exitStatus && hasReportedError(vm) && !findFailingThread(vm))
    left = 1;
  if (left == 0) return;
  const auto take = [&](std::uint64_t count) {
    count = std::min(count, left);
    left -= count;
    return count;
  };
  const auto causes =
      vm.gaps.readDetail("the VM's log of exceptions", [&] { return loggedCauses(vm); });
  const auto logged = [&](ErrorCause cause) -> std::uint64_t {
    return causes ? static_cast<std::uint64_t>(
                        std::ranges::count(*causes, static_cast<std::uint64_t>(cause)))
                  : 0;
  };
  health.metaspaceErrors = take(std::max(forMetaspace, logged(ErrorCause::Metaspace)));
  health.heapErrors = take(logged(ErrorCause::Heap));
  health.threadErrors = take(logged(ErrorCause::Thread));
  health.otherErrors = take(logged(ErrorCause::LongArray) + logged(ErrorCause::Other));

  // Later exceptions have pushed the rest out of the log.
  if (left == 0) return;
  if (!hasReportedError(vm)) {
    health.otherErrors += take(left);
  } else if (health.heapErrors + health.metaspaceErrors + logged(ErrorCause::LongArray) == 0 &&
             hasMetaspaceRoom(vm)) {
    health.heapErrors = take(1);
  }
}

}  // namespace jdump::hotspot
