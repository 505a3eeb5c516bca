#include "hotspot/vm/build_name.h"

#include <map>

#include "spi/limits.h"

namespace jdump::hotspot {
namespace {

using spi::kWordSize;

// A system property is three pointers: its key and its value, in either order, and the next.
constexpr Address kNextOffset = 2 * kWordSize;
constexpr std::string_view kFirstKey = "java.vm.specification.name";

bool pointsToFirstKey(const spi::Memory& memory, Address slot) {
  std::string text(kFirstKey.size(), '\0');
  const auto pointer = memory.tryWord(slot);
  return pointer && !memory.tryRead(*pointer, std::as_writable_bytes(std::span(text))) &&
         text == kFirstKey;
}

std::string nameFrom(const spi::Memory& memory, Address property, Address keyOffset) {
  std::map<std::string, Address> values;
  for (std::size_t i = 0; property != 0 && i < spi::limits::kDepth; ++i) {
    values[memory.cString(memory.word(property + keyOffset))] =
        memory.word(property + kWordSize - keyOffset);
    property = memory.word(property + kNextOffset);
  }
  return memory.cString(values["java.vm.version"]) + " by " +
         memory.cString(values["java.vm.vendor"]);
}

}  // namespace

// One of libjvm's variables, which lie at its end, is the head of the list of properties.
std::optional<std::string> findBuildName(const spi::Memory& memory, const ImageModule& libjvm) {
  constexpr Address kMostData = 4 << 20;
  const Address begin = libjvm.end - std::min(kMostData, libjvm.end - libjvm.base);
  for (Address slot = spi::alignUp(begin, kWordSize); slot < libjvm.end; slot += kWordSize) {
    const Address property = memory.tryWord(slot).value_or(0);
    if (property == 0) continue;
    for (const Address keyOffset : {Address{0}, kWordSize}) {
      if (!pointsToFirstKey(memory, property + keyOffset)) continue;
      if (auto name = spi::probe([&] { return nameFrom(memory, property, keyOffset); }))
        return name;
    }
  }
  return std::nullopt;
}

}  // namespace jdump::hotspot
