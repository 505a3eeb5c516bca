#pragma once

#include <cstdint>
#include <optional>

#include "hotspot/threads.h"

// What the VM had noted of the error that it was reporting. None of it throws.
namespace jdump::hotspot {

std::optional<std::int32_t> findFailingThread(const Threads& threads);
void explainCrash(const Threads& threads, Crash& crash);

}  // namespace jdump::hotspot
