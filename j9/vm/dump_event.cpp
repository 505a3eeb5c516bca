#include "j9/vm/dump_event.h"

#include <bit>

#include "javalib/jdk/strings.h"
#include "spi/failure.h"

namespace jdump::j9 {

void DumpEvent::explain(Crash& crash) const {
  if (!isFailure()) return;
  crash.cause = isOutOfMemory() ? Crash::Cause::OutOfMemory : Crash::Cause::VmError;
  crash.message = isOutOfMemory() ? message.value_or("memory") : "an assertion failed";
}

// A J9RASdumpContext is the VM, the thread, the event and a pointer to its details. The details are
// the length and address of a text, and where the exception is kept.
std::optional<DumpEvent> findDumpEvent(const Vm& vm, const ObjectHeap& heap, Address thread,
                                       Address stackPointer) {
  constexpr Address kReach = 64 << 10;
  const spi::Memory& memory = vm.memory;
  for (Address at = stackPointer; at < stackPointer + kReach; at += kWordSize) {
    if (memory.tryWord(at) != vm.address || memory.tryWord(at + kWordSize) != thread) continue;
    DumpEvent event{memory.tryWord(at + 2 * kWordSize).value_or(0)};
    if (!std::has_single_bit(event.kind) || event.kind < DumpEvent::Fault ||
        event.kind > DumpEvent::TraceAssert)
      continue;
    if (event.kind != DumpEvent::SystemThrow) return event;
    const Address details = memory.word(at + 3 * kWordSize);
    event.detail = memory.text(memory.word(details + kWordSize), memory.u16(details));
    event.message = vm.gaps.readDetail("the message of the exception that caused the dump", [&] {
      const spi::Object thrown(heap, memory.word(memory.word(details + 2 * kWordSize)));
      return javalib::readString(thrown.required("detailMessage"));
    });
    return event;
  }
  return std::nullopt;
}

}  // namespace jdump::j9
