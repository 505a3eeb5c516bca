#include "j9/code/liveness.h"

#include <vector>

#include "j9/code/instructions.h"

namespace jdump::j9 {

bool isReadLater(std::string_view code, std::span<const javalib::ExceptionHandler> handlers,
                 std::size_t bci, std::uint32_t slot) {
  std::vector<bool> seen(code.size());
  for (std::vector<std::size_t> pending{bci}; !pending.empty();) {
    const std::size_t at = pending.back();
    pending.pop_back();
    if (at >= code.size() || seen[at]) continue;
    seen[at] = true;
    const spi::Instruction instruction = instructionAt(code, at);
    if (instruction.loadsReference == slot) return true;
    if (instruction.stores == slot) continue;
    if (instruction.next) pending.push_back(*instruction.next);
    pending.insert(pending.end(), instruction.jumps.begin(), instruction.jumps.end());
    for (const javalib::ExceptionHandler& handler : handlers) {
      if (handler.covered.contains(at)) pending.push_back(handler.target);
    }
  }
  return false;
}

}  // namespace jdump::j9
