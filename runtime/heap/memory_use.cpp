#include "runtime/heap/memory_use.h"

#include "heap/buffer_pools.h"
#include "runtime/heap/memory_areas.h"
#include "runtime/heap/native_owners.h"
#include "runtime/native/allocators.h"
#include "runtime/native/modules.h"
#include "util/library_names.h"
#include "util/text.h"

namespace jdump::runtime {
namespace {

class MemoryMeter {
 public:
  MemoryMeter(const spi::Process& process, spi::Jvm& jvm, heap::HeapIndex& index)
      : process_(process), jvm_(jvm), index_(index) {}

  MemoryUse run() {
    ofVm_ = jvm_.nativeMemory(gaps_);
    // A heap dump has no libraries, and nothing else of the process.
    if (!process_.modules().empty())
      gaps_.readDetail("the rest of the process's memory",
                       [&] { map_.emplace(process_, jvm_, ofVm_, index_.source().threads.all()); });
    if (map_) gaps_.readDetail("what malloc() has", [&] { readAllocator(); });
    const auto traced = heap::attemptTrace([&] { return trace(); });
    MemoryUse use = traced ? *traced : MemoryUse{.problems = {traced.problem()}};
    use.allocator = allocator_;
    addCountedAreas(jvm_, ofVm_, gaps_, use);
    if (map_) addResidentSizes(process_, jvm_, *map_, gaps_, use);
    std::ranges::stable_sort(use.areas, {}, [](const MemoryArea& area) {
      return std::pair(area.kind == MemoryArea::Kind::Other, area.kind);
    });
    for (const Gap& gap : gaps_.all()) {
      Problem& problem = use.problems.emplace_back(gap.problem);
      problem.message = gap.what + " could not be read: " + problem.message;
    }
    return use;
  }

 private:
  void readAllocator() {
    if (findModule(process_, {"libjemalloc"}) != nullptr) {
      allocator_ = summarizeJemalloc(process_, map_->other, map_->resident);
    } else if (const spi::Module* tcmalloc = findModule(process_, {"libtcmalloc"})) {
      allocator_ = summarizeTcmalloc(process_, *tcmalloc);
    } else if (!map_->malloc.empty()) {
      allocator_ = summarizeGlibc(chunks_.emplace(process_, map_->malloc), map_->resident);
    } else {
      return;
    }
    for (const spi::Module* module : process_.modules()) {
      if (util::isOfProgram(module->facts().path))
        allocator_->libraries.emplace_back(util::fileNameOf(module->facts().path));
    }
    if (!chunks_ || chunks_->damage().empty()) return;
    const MallocChunks::Damage& damage = chunks_->damage().front();
    spi::corrupt("{} at {:#x}, so {} KiB are left out",
                 damage.isLocked ? "a thread was changing its chunks" : "its chunks are damaged",
                 damage.chunk, damage.lostBytes >> 10);
  }

  /// To find the owners takes a pass over the heap and over all else.
  bool isMallocLarge() const {
    constexpr std::uint64_t kLeastBytes = 8 << 20;
    constexpr std::uint64_t kLeastPart = 8;
    return chunks_ && allocator_->usedBytes >=
                          std::max(kLeastBytes, index_.source().usedBytes.value_or(0) / kLeastPart);
  }

  /// The memory in which a pointer to a block may lie, apart from other blocks.
  std::vector<spi::AddressRange> rootMemory() const {
    std::vector<spi::AddressRange> ranges = map_->other;
    for (const auto* more : {&map_->stacks, &map_->code}) {
      ranges.insert(ranges.end(), more->begin(), more->end());
    }
    // Files can have them too, as the VM's archive of classes does.
    for (const spi::Mapping& mapping : process_.mappings()) {
      if (mapping.isWritable && !mapping.path.empty() &&
          !jvm_.heapLayout().addresses().contains(mapping.range.begin))
        ranges.push_back(mapping.range);
    }
    for (const MallocChunks::Damage& damage : chunks_->damage()) {
      ranges.push_back({damage.chunk, damage.chunk + damage.lostBytes});
    }
    return ranges;
  }

  MemoryUse trace() {
    heap::TraceProgress progress = index_.startProgress(2);
    const heap::HeapTrace& trace = index_.trace(progress);
    // What the trace has missed could have pointers, and then their blocks would seem leaked.
    const bool isWhole = trace.problems().empty() && !process_.facts().isTruncated;
    std::optional<NativeOwners> owners;
    if (isWhole && isMallocLarge())
      gaps_.readDetail("whose blocks malloc() has", [&] {
        owners.emplace(process_, *chunks_, map_->resident, rootMemory(), ofVm_, trace);
      });
    MemoryUse use =
        findHolders(index_, progress, owners ? owners->weights() : std::span<heap::NativeWeight>());
    if (owners) allocator_->owners = owners->groups();
    if (isWhole)
      use.bufferPools = gaps_.readDetail("the pools of buffers",
                                         [&] { return findBufferPools(trace, jvm_.threads()); });
    return use;
  }

  const spi::Process& process_;
  spi::Jvm& jvm_;
  heap::HeapIndex& index_;
  spi::Gaps gaps_;
  spi::VmMemory ofVm_;
  std::optional<MemoryMap> map_;
  std::optional<MallocChunks> chunks_;
  std::optional<Allocator> allocator_;
};

}  // namespace

MemoryUse measureMemory(const spi::Process& process, spi::Jvm& jvm, heap::HeapIndex& index) {
  return MemoryMeter(process, jvm, index).run();
}

}  // namespace jdump::runtime
