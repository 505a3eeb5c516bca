#include "hotspot/shared_archive.h"

namespace jdump::hotspot {

void attachSharedArchives(const Vm& vm, spi::Process& process) {
  const VmTables& tables = vm.tables;
  const auto current = tables.findMember("FileMapInfo::_current_info");
  if (!current || current->read() == 0) return;
  const Address header = tables.member("FileMapInfo::_header").read(current->read());
  const Address regions =
      tables.member({"FileMapHeader::_regions[0]", "FileMapHeader::_space[0]"}).in(header);
  const Member base =
      tables.member({"CDSFileMapRegion::_mapped_base", "CDSFileMapRegion::_addr._base"});

  // The VM keeps a copy of the file's header: a magic number, a checksum and a version come first.
  constexpr std::size_t kIdentifyingBytes = 12;
  // Whatever else a release has, it has a written region and a read-only one among its first.
  const std::uint64_t count = tables.has("CDSFileMapRegion::_mapped_base") ? 2 : 3;
  for (std::uint64_t i = 0; i < count; ++i) {
    const Address mapped = base.read(regions + i * tables.size("CDSFileMapRegion"));
    if (mapped == 0) continue;
    process.vouchFor({mapped, vm.memory.bytes(header, kIdentifyingBytes)});
    vm.memory.u8(mapped);
  }
}

}  // namespace jdump::hotspot
