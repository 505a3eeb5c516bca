#include "hotspot/code/reference_locals.h"

#include <map>
#include <set>

#include "hotspot/code/instructions.h"
#include "spi/failure.h"

namespace jdump::hotspot {
namespace {

/// Returns whether `known` has lost a slot.
bool keepCommon(ReferenceSlots& known, const ReferenceSlots& other) {
  bool hasLost = false;
  for (std::size_t slot = 0; slot < known.size(); ++slot) {
    hasLost = hasLost || (known[slot] && !other[slot]);
    known[slot] = known[slot] && other[slot];
  }
  return hasLost;
}

}  // namespace

ReferenceSlots referenceLocalsAt(const std::string& code,
                                 const std::vector<javalib::ExceptionHandler>& handlers,
                                 ReferenceSlots atEntry, std::size_t bci) {
  constexpr std::size_t kMostWork = 1 << 28;
  std::map<std::size_t, ReferenceSlots> before{{0, std::move(atEntry)}};
  std::set<std::size_t> pending{0};
  std::size_t work = 0;
  const auto reach = [&](std::size_t target, const ReferenceSlots& slots) {
    if ((work += slots.size() + 1) > kMostWork) spi::overLimit("a method is too tangled to follow");
    const auto [entry, isNew] = before.try_emplace(target, slots);
    if (isNew || keepCommon(entry->second, slots)) pending.insert(target);
  };
  while (!pending.empty()) {
    const std::size_t at = pending.extract(pending.begin()).value();
    ReferenceSlots slots = before.at(at);
    for (const javalib::ExceptionHandler& handler : handlers) {
      if (handler.covered.contains(at)) reach(handler.target, slots);
    }
    const spi::Instruction instruction = instructionAt(code, at);
    if (const auto first = instruction.stores) {
      const std::size_t last = *first + (instruction.storesTwoSlots ? 1 : 0);
      if (last >= slots.size()) spi::corrupt("a method has too few locals");
      slots[*first] = slots[last] = instruction.storesReference;
    }
    if (instruction.next) reach(*instruction.next, slots);
    for (const std::size_t target : instruction.jumps) {
      reach(target, slots);
    }
  }
  const auto found = before.find(bci);
  if (found == before.end()) spi::corrupt("no path leads to bytecode {} of a method", bci);
  return found->second;
}

}  // namespace jdump::hotspot
