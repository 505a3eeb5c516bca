#include "hotspot/vm/vm_flags.h"

namespace jdump::hotspot {

VmFlags::VmFlags(const spi::Memory& memory, const VmTables& tables) : memory_(memory) {
  constexpr std::uint64_t kMaxFlags = 100'000;
  const std::string type = tables.has("JVMFlag::flags") ? "JVMFlag" : "Flag";
  const Member name = tables.member(type + "::_name");
  const Member address = tables.member(type + "::_addr");
  const std::uint64_t stride = tables.size(type);
  const std::uint64_t count = tables.member(type + "::numFlags").read();
  if (count > kMaxFlags) spi::corrupt("the VM claims to have {} flags", count);
  const Address first = tables.member(type + "::flags").read();
  for (std::uint64_t i = 0; i < count; ++i) {
    const Address flag = first + i * stride;
    if (const Address text = name.read(flag); text != 0) {
      addresses_[memory.cString(text)] = address.read(flag);
    }
  }
}

std::optional<std::uint64_t> VmFlags::value(std::string_view name, std::size_t size) const {
  const auto found = addresses_.find(name);
  if (found == addresses_.end() || found->second == 0) return std::nullopt;
  return memory_.unsignedAt(found->second, size);
}

}  // namespace jdump::hotspot
