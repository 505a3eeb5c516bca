#include "j9/vm/dump_event.h"

#include <algorithm>
#include <bit>
#include <unordered_set>

#include "javalib/jdk/strings.h"
#include "spi/failure.h"
#include "util/text.h"

namespace jdump::j9 {

namespace {

/// By the number of the event's bit.
constexpr std::array<std::string_view, 27> kEventNames{"vmstart",
                                                       "vmstop",
                                                       "load",
                                                       "unload",
                                                       "throw",
                                                       "catch",
                                                       "",
                                                       "",
                                                       "thrstart",
                                                       "blocked",
                                                       "thrstop",
                                                       "",
                                                       "fullgc",
                                                       "gpf",
                                                       "user",
                                                       "uncaught",
                                                       "slow",
                                                       "abort",
                                                       "systhrow",
                                                       "traceassert",
                                                       "request",
                                                       "allocation",
                                                       "corruptcache",
                                                       "excessivegc",
                                                       "user2",
                                                       "criuCheckpoint",
                                                       "criuRestore"};

std::string_view nameOfEvent(std::uint64_t kind) {
  const auto bit = static_cast<std::size_t>(std::countr_zero(kind));
  return std::has_single_bit(kind) && bit < kEventNames.size() ? kEventNames.at(bit) : "";
}

}  // namespace

std::optional<Trigger> DumpEvent::trigger() const {
  if (nameOfEvent(kind).empty()) return std::nullopt;
  Trigger trigger{std::string(nameOfEvent(kind))};
  if (!isOfException() || detail.empty()) return trigger;
  trigger.exception = util::fromModifiedUtf8(detail);
  std::ranges::replace(*trigger.exception, '/', '.');
  trigger.message = message;
  return trigger;
}

void DumpEvent::explain(Crash& crash) const {
  if (!isFailure()) return;
  crash.cause = isOutOfMemory() ? Crash::Cause::OutOfMemory : Crash::Cause::VmError;
  crash.message = isOutOfMemory() ? message.value_or("memory") : "an assertion failed";
}

std::string hintForRunningThread(bool wasAskedToStop) {
  return wasAskedToStop ? "the VM could not stop it; capture PID needs no help from the VM"
                        : "add request=exclusive to the -Xdump option";
}

// A J9RASdumpContext is the VM, the thread, the event and a pointer to its details. The details are
// the length and address of a text, and where the exception is kept.
std::optional<DumpEvent> findDumpEvent(const Vm& vm, const ObjectHeap& heap, Address thread,
                                       Address stackPointer) {
  constexpr Address kReach = 64 << 10;
  const spi::Memory& memory = vm.memory;
  std::unordered_set<Address> pointedTo;
  for (Address at = stackPointer; at < stackPointer + kReach; at += kWordSize) {
    pointedTo.insert(memory.tryWord(at).value_or(0));
    if (memory.tryWord(at) != vm.address || memory.tryWord(at + kWordSize) != thread) continue;
    DumpEvent event{memory.tryWord(at + 2 * kWordSize).value_or(0)};
    // Other words may look like a context with a small number, but no callee was given those.
    if (nameOfEvent(event.kind).empty() ||
        (event.kind < DumpEvent::Fault && !pointedTo.contains(at)))
      continue;
    if (thread == 0 && event.kind != DumpEvent::User) continue;
    if (!event.isOfException()) return event;
    const Address details = memory.word(at + 3 * kWordSize);
    event.detail = memory.text(memory.word(details + kWordSize), memory.u16(details));
    event.message = vm.gaps.readDetail("the message of the exception that caused the dump", [&] {
      const spi::Object thrown(heap, memory.word(memory.word(details + 2 * kWordSize)));
      const auto text = thrown.reference("detailMessage");
      return text ? std::optional(javalib::readString(*text)) : std::nullopt;
    });
    return event;
  }
  return std::nullopt;
}

}  // namespace jdump::j9
