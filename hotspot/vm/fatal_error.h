#pragma once

#include <cstdint>
#include <optional>

#include "hotspot/code/methods.h"
#include "hotspot/threads/thread_structs.h"

// What the VM had noted of the error that it was reporting. Neither function throws.
namespace jdump::hotspot {

std::optional<std::int32_t> findFailingThread(const Vm& vm, const ThreadStructs& threads);
void explainCrash(const Vm& vm, const Methods& methods, Crash& crash);

}  // namespace jdump::hotspot
