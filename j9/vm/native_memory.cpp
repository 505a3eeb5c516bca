#include "j9/vm/native_memory.h"

#include "spi/limits.h"

namespace jdump::j9 {
namespace {

struct MemorySegment {
  spi::AddressRange range;
  /// Where the next allocation would begin. The JIT does not keep it up to date.
  Address next = 0;
};

std::vector<MemorySegment> segmentsIn(const Vm& vm, Address list) {
  // It overlaps the last segment of the shared classes.
  const std::uint64_t sharedMetadata = vm.ddr.constant("MEMORY_TYPE_SHARED_META");
  std::vector<MemorySegment> segments;
  std::size_t steps = 0;
  for (Address segment = vm.ddr.member("J9MemorySegmentList::nextSegment").read(list); segment != 0;
       segment = vm.ddr.member("J9MemorySegment::nextSegment").read(segment)) {
    if (++steps > spi::limits::kListLength) spi::corrupt("the list of segments loops");
    const auto field = [&](std::string_view name) {
      return vm.ddr.member(fmt::format("J9MemorySegment::{}", name)).read(segment);
    };
    if (field("type") != sharedMetadata)
      segments.push_back({{field("heapBase"), field("heapTop")}, field("heapAlloc")});
  }
  return segments;
}

std::uint64_t classBytes(const Vm& vm) {
  std::uint64_t bytes = 0;
  for (const MemorySegment& segment : segmentsIn(vm, vm.field("classMemorySegments"))) {
    if (segment.next < segment.range.begin || segment.next > segment.range.end)
      spi::corrupt("the class segment at {:#x} is damaged", segment.range.begin);
    bytes += segment.next - segment.range.begin;
  }
  return bytes;
}

// A segment's first word leads to the JIT's record of it, which no table describes. The first two
// words of that differ by the free bytes.
std::uint64_t codeBytesIn(const Vm& vm, spi::AddressRange cache) {
  const Address record = vm.memory.word(cache.begin);
  if (record == 0) return 0;
  const std::uint64_t free = vm.memory.word(record + kWordSize) - vm.memory.word(record);
  if (free > cache.size())
    spi::corrupt("the record of the code cache at {:#x} is damaged", cache.begin);
  return cache.size() - free;
}

void addCode(const Vm& vm, Address jit, spi::VmMemory& memory) {
  MemoryArea area{MemoryArea::Kind::Code, 0,
                  vm.ddr.member("J9JITConfig::codeCacheTotalKB").read(jit) << 10};
  for (const MemorySegment& segment :
       segmentsIn(vm, vm.ddr.member("J9JITConfig::codeCacheList").read(jit))) {
    memory.codeRanges.push_back(segment.range);
    area.usedBytes += codeBytesIn(vm, segment.range);
  }
  memory.areas.push_back(area);
}

/// OpenJ9 always counts, by the categories that a javacore shows under NATIVEMEMINFO.
std::vector<TrackedMemory> readCategories(const Vm& vm) {
  const Ddr& ddr = vm.ddr;
  const Address globals = ddr.member("OMRPortLibrary::portGlobals").read(vm.field("portLibrary"));
  const Address control = ddr.member("OMRPortLibraryGlobalData::control").in(globals);
  std::vector<TrackedMemory> tracked;
  for (const std::string_view name : {"J9PortControlData::language_memory_categories",
                                      "J9PortControlData::omr_memory_categories"}) {
    const Address set = ddr.member(name).in(control);
    const std::uint64_t count = ddr.member("OMRMemCategorySet::numberOfCategories").read(set);
    if (count > spi::limits::kDepth) spi::corrupt("the VM claims to have {} categories", count);
    for (std::uint64_t i = 0; i < count; ++i) {
      const Address category =
          vm.memory.word(ddr.member("OMRMemCategorySet::categories").read(set) + i * kWordSize);
      const std::uint64_t bytes =
          category != 0 ? ddr.member("OMRMemCategory::liveBytes").read(category) : 0;
      if (bytes != 0)
        tracked.push_back(
            {vm.memory.cString(ddr.member("OMRMemCategory::name").read(category)), bytes});
    }
  }
  return tracked;
}

}  // namespace

std::optional<MemoryLimit> readMemoryLimit(const Vm& vm) {
  const std::uint64_t bytes =
      vm.ddr.member("MM_GCExtensionsBase::usablePhysicalMemory").read(vm.field("gcExtensions"));
  // A container's limit is a round number, and what the kernel leaves of a machine is not.
  const bool isRound = bytes % (1 << 20) == 0;
  return MemoryLimit{bytes,
                     isRound ? MemoryLimit::Source::Container : MemoryLimit::Source::Machine};
}

spi::VmMemory readNativeMemory(const Vm& vm, spi::Gaps& gaps) {
  spi::VmMemory memory;
  gaps.readDetail("the size of the classes", [&] {
    memory.areas.push_back({MemoryArea::Kind::Metaspace, classBytes(vm)});
  });
  gaps.readDetail("the size of the code cache", [&] {
    if (const Address jit = vm.field("jitConfig"); jit != 0) addCode(vm, jit, memory);
  });
  gaps.readDetail("the VM's tracking of native memory",
                  [&] { memory.tracked = readCategories(vm); });
  return memory;
}

}  // namespace jdump::j9
