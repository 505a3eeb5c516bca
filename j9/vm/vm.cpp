#include "j9/vm/vm.h"

#include "util/text.h"

namespace jdump::j9 {
namespace {

// Only a build for both widths of reference sets the flag, though the others may define it.
bool compressesReferences(const Vm& vm) {
  const bool hasCompressed = vm.ddr.findConstant("OMR_GC_COMPRESSED_POINTERS").value_or(0) != 0;
  const bool hasFull = vm.ddr.findConstant("OMR_GC_FULL_POINTERS").value_or(0) != 0;
  if (hasCompressed != hasFull) return hasCompressed;
  const auto flag = vm.ddr.findConstant("J9_EXTENDED_RUNTIME2_COMPRESS_OBJECT_REFERENCES");
  return flag ? (vm.field("extendedRuntimeFlags2") & *flag) != 0 : vm.ddr.size("J9Object") == 4;
}

/// Up to 0.38 the VM has no such field, and the size is that of a structure.
std::uint64_t headerSize(const Vm& vm, std::string_view field, std::string_view structure) {
  if (const auto size = vm.ddr.findMember(field)) return size->read(vm.address);
  return vm.ddr.size(
      fmt::format("{}{}", structure, vm.referenceSize == kWordSize ? "Full" : "Compressed"));
}

}  // namespace

Vm::Vm(const spi::Memory& dumped, spi::Gaps& gapLog, const FrameLayout& frames, std::string blob,
       Address structure)
    : memory(dumped),
      gaps(gapLog),
      frameLayout(frames),
      ddr(std::move(blob), dumped),
      address(structure),
      referenceSize(compressesReferences(*this) ? 4 : kWordSize) {}

// A requester that is no Java thread, as for SIGQUIT, sets the state to exclusive before it waits.
// The slim cores of jdump 0.1.0 lack the count.
bool Vm::isStoppingThreads() const {
  const std::uint64_t state = field("exclusiveAccessState");
  if (state == ddr.constant("J9_XACCESS_NONE")) return false;
  return state == ddr.constant("J9_XACCESS_PENDING") ||
         spi::probe([&] { return field("exclusiveAccessResponseCount"); }).value_or(0) != 0;
}

std::uint64_t Vm::arrayHeaderSize() const {
  return headerSize(*this, "J9JavaVM::contiguousIndexableHeaderSize",
                    "J9IndexableObjectContiguous");
}

std::uint64_t Vm::splitArrayHeaderSize() const {
  return headerSize(*this, "J9JavaVM::discontiguousIndexableHeaderSize",
                    "J9IndexableObjectDiscontiguous");
}

Address Vm::followRelative(Address pointer) const {
  const std::int32_t distance = memory.i32(pointer);
  return distance != 0 ? pointer + static_cast<Address>(std::int64_t{distance}) : 0;
}

std::string Vm::textAt(Address pointer) const {
  const Address text = followRelative(pointer);
  return util::fromModifiedUtf8(memory.text(text + 2, memory.u16(text)));
}

}  // namespace jdump::j9
