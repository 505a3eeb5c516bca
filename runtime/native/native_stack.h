#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "spi/process.h"

// Stretches of native frames. Neither function throws.
namespace jdump::runtime {

/// Adds frames until the thread's first function, or a pc in the VM's generated code. Returns the
/// state there. If the stretch breaks off, its last frame says why.
std::optional<spi::MachineState> addNativeFrames(const spi::Process& process,
                                                 spi::MachineState state,
                                                 const std::function<bool(Address)>& isGenerated,
                                                 JavaStack& stack);

/// The thread's newest frames, as far as they can be unwound without the VM. There is at least one.
std::vector<spi::MachineState> topStates(const spi::Process& process, const ImageThread& thread);

}  // namespace jdump::runtime
