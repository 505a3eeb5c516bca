#pragma once

#include <optional>

#include "hotspot/code/methods.h"
#include "hotspot/vm/vm.h"
#include "jdump/crash.h"

// The VM's record of its fatal error. None of this throws.
namespace jdump::hotspot {

std::optional<std::int32_t> findFailingThread(const Vm& vm);
bool recordsErrorWithoutSignal(const Vm& vm);
/// Adds the method that the crashed thread was compiling, if any.
void noteCompilation(const Vm& vm, const Methods& methods, Crash& crash);
void notePendingException(const Vm& vm, const spi::Heap& heap, Crash& crash);
/// Adds why the VM gave up, if it did.
void explainCrash(const Vm& vm, Crash& crash);

}  // namespace jdump::hotspot
