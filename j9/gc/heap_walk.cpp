#include "j9/gc/heap_walk.h"

#include <algorithm>
#include <map>

#include "j9/vm/release_rules.h"
#include "runtime/heap/histogram_builder.h"
#include "spi/failure.h"
#include "spi/limits.h"

namespace jdump::j9 {
namespace {

// The policies with one or two generations keep their few regions in a list.
std::vector<spi::AddressRange> regionsOf(const Vm& vm) {
  const Ddr& ddr = vm.ddr;
  for (const char* policy : {"J9_GC_POLICY_BALANCED", "J9_GC_POLICY_METRONOME"}) {
    if (ddr.findConstant(policy) == vm.field("gcPolicy"))
      spi::unavailable("the heap of the balanced and metronome policies cannot be walked");
  }
  const Address manager =
      ddr.member("MM_GCExtensions::heapRegionManager").read(vm.field("gcExtensions"));
  std::vector<spi::AddressRange> regions;
  for (Address region = ddr.member("MM_HeapRegionManager::_auxRegionDescriptorList").read(manager);
       region != 0; region = ddr.member("MM_HeapRegionDescriptor::_nextRegion").read(region)) {
    if (regions.size() == spi::limits::kDepth) spi::corrupt("the list of regions loops");
    regions.push_back({ddr.member("MM_HeapRegionDescriptor::_lowAddress").read(region),
                       ddr.member("MM_HeapRegionDescriptor::_highAddress").read(region)});
  }
  return regions;
}

/// What threads have set aside to allocate from, or to copy into, by where each stretch begins.
std::map<Address, Address> threadReservesOf(const Vm& vm, std::span<const Address> threads) {
  const Ddr& ddr = vm.ddr;
  std::map<Address, Address> reserves;
  const auto add = [&](Address begin, Address end) {
    if (begin != 0 && begin < end) reserves.emplace(begin, end);
  };
  for (const Address thread : threads) {
    const auto field = [&](std::string_view name) {
      return ddr.member(fmt::format("J9VMThread::{}", name));
    };
    // While allocations are being sampled, the top that compiled code sees is not the real one.
    const auto realTop = [&](std::string_view buffer) {
      return ddr.member("J9ModronThreadLocalHeap::realHeapTop").read(field(buffer).in(thread));
    };
    add(field("heapAlloc").read(thread),
        std::max(field("heapTop").read(thread), realTop("allocateThreadLocalHeap")));
    add(field("nonZeroHeapAlloc").read(thread),
        std::max(field("nonZeroHeapTop").read(thread), realTop("nonZeroAllocateThreadLocalHeap")));
    const Address environment = field("gcExtensions").read(thread);
    for (const std::string_view space : {"survivor", "tenure"}) {
      const auto bound = [&](std::string_view which) {
        return ddr.member(fmt::format("MM_EnvironmentStandard::_{}TLHRemainder{}", space, which))
            .read(environment);
      };
      if (environment != 0) add(bound("Base"), bound("Top"));
    }
  }
  return reserves;
}

class RegionWalker {
 public:
  RegionWalker(const Vm& vm, const ObjectHeap& heap, std::span<const Address> threads)
      : vm_(vm), heap_(heap), reserves_(threadReservesOf(vm, threads)) {}

  void walk(spi::AddressRange region, runtime::HistogramBuilder& counts) const {
    Address at = region.begin;
    try {
      for (auto reserve = reserves_.lower_bound(at); at < region.end;) {
        if (reserve == reserves_.end() || at < reserve->first) {
          at += step(at, region.end - at, counts);
        } else if (reserve->second <= region.end) {
          at = std::max(at, (reserve++)->second);
        } else {
          spi::corrupt("a thread's buffer at {:#x} runs past its region", reserve->first);
        }
      }
    } catch (const spi::Failure& failure) {
      counts.skip(region.end - at, failure.problem());
    }
  }

 private:
  /// The size of the object or the hole that lies there.
  std::uint64_t step(Address at, std::uint64_t room, runtime::HistogramBuilder& counts) const {
    const std::uint64_t header = vm_.memory.unsignedAt(at, vm_.referenceSize);
    const bool isHole = (header & rules::kHole) != 0;
    const std::uint64_t size = !isHole ? sizeOf(at, header)
                               : (header & rules::kSingleSlotHole) == rules::kSingleSlotHole
                                   ? kWordSize
                                   : vm_.memory.word(at + kWordSize);
    if (size == 0 || size > room) spi::corrupt("what lies at {:#x} does not fit its region", at);
    if (!isHole) counts.count(heap_.classOf(at), 1, size);
    return size;
  }

  // An object that has moved since it was hashed keeps its hash in a gap, or else at its end.
  std::uint64_t sizeOf(Address object, std::uint64_t header) const {
    const Class& type = heap_.classOf(object);
    std::uint64_t size = 0;
    bool hasGap = false;
    if (type.name().starts_with('[')) {
      const spi::ArrayShape shape = heap_.arrayShape(object);
      size = shape.length == 0
                 ? emptyArraySize_
                 : shape.data - object + std::uint64_t{shape.length} * shape.elementSize;
      size = spi::alignUp(size, 4);
    } else {
      size = vm_.referenceSize + instanceSize_.read(type.address());
      hasGap = gap_.read(type.address()) != size;
    }
    if ((header & moved_) != 0 && !hasGap) size += 4;
    return std::max(spi::alignUp(size, alignment_), rules::kSmallestObject);
  }

  const Vm& vm_;
  const ObjectHeap& heap_;
  std::map<Address, Address> reserves_;
  Member instanceSize_ = vm_.ddr.member("J9Class::totalInstanceSize");
  Member gap_ = vm_.ddr.member("J9Class::backfillOffset");
  std::uint64_t emptyArraySize_ = vm_.field("discontiguousIndexableHeaderSize");
  std::uint64_t moved_ = vm_.ddr.constant("OBJECT_HEADER_HAS_BEEN_MOVED_IN_CLASS");
  std::uint64_t alignment_ =
      vm_.ddr.member("OMR_VM::_objectAlignmentInBytes").read(vm_.field("omrVM"));
};

}  // namespace

Histogram countObjects(const Vm& vm, const ObjectHeap& heap, std::span<const Address> threads) {
  const std::vector<spi::AddressRange> regions = regionsOf(vm);
  const RegionWalker walker(vm, heap, threads);
  runtime::HistogramBuilder counts;
  for (const spi::AddressRange& region : regions) {
    walker.walk(region, counts);
  }
  return counts.histogram();
}

}  // namespace jdump::j9
