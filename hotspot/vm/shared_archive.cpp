#include "hotspot/vm/shared_archive.h"

namespace jdump::hotspot {
namespace {

std::optional<ReleaseRules::SharedArchive> findArchive(const Vm& vm) {
  const VmTables& tables = vm.tables;
  const auto current = tables.findMember("FileMapInfo::_current_info");
  if (!current) {
    if (!vm.flags.isOn("UseSharedSpaces")) return std::nullopt;
    return vm.gaps.readDetail("where the CDS archive was mapped",
                              [&] { return vm.rules.unlistedSharedArchive(vm.libjvm); });
  }
  // If JDK 11 cannot use the archive, it frees its record and keeps the pointer. Later releases may
  // have no such flag, and earlier slim cores do not have its value.
  const auto isShared = spi::probe([&] { return vm.flags.value("UseSharedSpaces", 1); });
  if (current->read() == 0 || isShared == std::uint64_t{0}) return std::nullopt;
  ReleaseRules::SharedArchive archive{tables.member("FileMapInfo::_header").read(current->read())};
  const Address regions =
      tables.member({"FileMapHeader::_regions[0]", "FileMapHeader::_space[0]"}).in(archive.header);
  const Member base =
      tables.member({"CDSFileMapRegion::_mapped_base", "CDSFileMapRegion::_addr._base"});
  // Whatever else a release has, it has a written region and a read-only one among its first.
  const std::uint64_t count = tables.has("CDSFileMapRegion::_mapped_base") ? 2 : 3;
  for (std::uint64_t i = 0; i < count; ++i) {
    const Address mapped = base.read(regions + i * tables.size("CDSFileMapRegion"));
    if (mapped != 0) archive.regions.push_back(mapped);
  }
  return archive;
}

}  // namespace

void attachSharedArchives(const Vm& vm, spi::Process& process) {
  // The VM keeps a copy of the file's header: a magic number, a checksum and a version come first.
  constexpr std::size_t kIdentifyingBytes = 12;
  const auto archive = findArchive(vm);
  if (!archive) return;
  for (const Address region : archive->regions) {
    process.allowFileFallback({region, vm.memory.bytes(archive->header, kIdentifyingBytes)});
    // This throws if neither the core nor the archive has the region.
    vm.memory.u8(region);
  }
}

}  // namespace jdump::hotspot
