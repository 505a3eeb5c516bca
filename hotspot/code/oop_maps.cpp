#include "hotspot/code/oop_maps.h"

#include "hotspot/code/compressed_stream.h"

namespace jdump::hotspot {
namespace {

std::uint64_t checkedCount(std::uint64_t count) {
  constexpr std::uint64_t kMost = 1 << 20;
  if (count > kMost) spi::corrupt("a table of oop maps claims to have {} entries", count);
  return count;
}

}  // namespace

std::optional<OopMaps::Encoded> OopMaps::find(const CodeBlob& blob, Address pc) const {
  const Address set = set_.read(blob.address);
  if (set == 0) return std::nullopt;
  return areImmutable_ ? findImmutable(set, pc - blob.code.begin)
                       : findMutable(set, pc - blob.code.begin);
}

// From JDK 9: a header, pairs of pc and offset, and then the maps.
std::optional<OopMaps::Encoded> OopMaps::findImmutable(Address set, std::uint64_t pcOffset) const {
  const VmTables& tables = vm_.tables;
  const Member pc = tables.member("ImmutableOopMapPair::_pc_offset");
  const Address stride = tables.size("ImmutableOopMapPair");
  const Address pairs = set + tables.size("ImmutableOopMapSet");
  const Address maps =
      pairs + checkedCount(tables.member("ImmutableOopMapSet::_count").read(set)) * stride;
  for (Address pair = pairs; pair < maps; pair += stride) {
    if (pc.read(pair) != pcOffset) continue;
    const Address map = maps + tables.member("ImmutableOopMapPair::_oopmap_offset").read(pair);
    return Encoded{map + tables.size("ImmutableOopMap"),
                   tables.member("ImmutableOopMap::_count").read(map)};
  }
  return std::nullopt;
}

std::optional<OopMaps::Encoded> OopMaps::findMutable(Address set, std::uint64_t pcOffset) const {
  const VmTables& tables = vm_.tables;
  const Member pc = tables.member("OopMap::_pc_offset");
  const Address maps = tables.member("OopMapSet::_om_data").read(set);
  const std::uint64_t count = checkedCount(tables.member("OopMapSet::_om_count").read(set));
  for (std::uint64_t i = 0; i < count; ++i) {
    const Address map = vm_.memory.word(maps + i * kWordSize);
    if (pc.read(map) != pcOffset) continue;
    return Encoded{tables.member("OopMap::_omv_data").read(map),
                   tables.member("OopMap::_omv_count").read(map)};
  }
  return std::nullopt;
}

std::vector<OopMapEntry> OopMaps::at(const CodeBlob& blob, Address pc) const {
  constexpr std::uint64_t kStackSlotSize = 4;
  const auto map = find(blob, pc);
  if (!map) return {};
  CompressedStream stream(vm_.memory, map->data, vm_.rules.streamsExcludeZero());
  std::vector<OopMapEntry> entries(checkedCount(map->count));
  for (OopMapEntry& entry : entries) {
    const std::uint32_t value = stream.unsignedInt();
    const std::uint64_t type = value & typeMask_;
    const std::uint64_t where = value >> locationShift_;
    entry.location.inRegister = where < firstStackSlot_;
    entry.location.index = static_cast<std::uint32_t>(
        entry.location.inRegister ? where : (where - firstStackSlot_) * kStackSlotSize);
    if (type == reference_) entry.kind = OopMapEntry::Kind::Reference;
    if (type == narrow_) entry.kind = OopMapEntry::Kind::NarrowReference;
    if (type == saved_) entry.kind = OopMapEntry::Kind::SavedRegister;
    if (type == saved_ || type == derived_) entry.savedRegister = stream.unsignedInt();
  }
  return entries;
}

}  // namespace jdump::hotspot
