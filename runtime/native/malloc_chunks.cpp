#include "runtime/native/malloc_chunks.h"

#include <set>

#include "runtime/native/modules.h"

namespace jdump::runtime {
namespace {

using spi::kWordSize;

constexpr std::uint64_t kFlagBits = 7;
constexpr std::uint64_t kPreviousInUse = 1;
constexpr std::uint64_t kAlignment = 16;
constexpr std::uint64_t kSmallestChunk = 32;

// An arena has its lock, its ten fast bins and then its top. From 2.27 there is one more word
// before the bins. The bins, their map and five words follow the top, or before 2.23 four.
constexpr std::int64_t kFastBins = 10;
constexpr std::array<Address, 2> kTopOffsets{96, 88};
/// From 2.43.
constexpr Address kTopWithoutFastBins = 8;
constexpr std::array<Address, 2> kSizesFromTop{2104, 2096};

std::uint64_t chunkSizeAt(const spi::Memory& memory, Address chunk) {
  return memory.tryWord(chunk + kWordSize).value_or(0) & ~kFlagBits;
}

}  // namespace

MallocChunks::MallocChunks(const spi::Process& process, std::span<const MallocRegion> regions)
    : memory_(process.memory().unrecorded()) {
  std::set<Address> topFields;
  for (const MallocRegion& region : regions) {
    Heap& heap = heaps_.emplace_back(Heap{region, size()});
    if (region.kind == MallocRegion::Kind::Mapped) {
      add(region.range.begin, State::InUse);
      add(region.range.end, State::End);
      continue;
    }
    const Arena arena = region.kind == MallocRegion::Kind::MainHeap
                            ? mainArenaOf(process, region.range)
                            : arenaAt(region.arena);
    if (arena.topField != 0) topFields.insert(arena.topField);
    // Another malloc() may be using the program break.
    arena.topField != 0 ? walk(heap, arena) : add(region.range.begin, State::End);
    indexPages(heap);
  }
  if (heaps_.empty()) return;
  span_ = {heaps_.front().region.range.begin, heaps_.back().region.range.end};
  for (const Address top : topFields) {
    for (std::int64_t bin = 0; bin < kFastBins; ++bin) {
      markCachedList(memory_.tryWord(spi::plusWords(top, bin - kFastBins)).value_or(0), false,
                     kSmallestChunk + static_cast<std::uint64_t>(bin) * kAlignment);
    }
  }
  for (ChunkId id = 0; id < size(); ++id) {
    if (stateOf(id) == State::InUse) markThreadCache(id);
  }
}

// It is a variable of the C library, and its top is the chunk that ends at the program break. The
// size of that chunk may have been overwritten, so the arena's count of its bytes may do instead.
MallocChunks::Arena MallocChunks::mainArenaOf(const spi::Process& process,
                                              spi::AddressRange heap) const {
  const spi::Module* library = findModule(process, {"libc.", "libc-"});
  Arena arena;
  for (const spi::AddressRange& data : staticDataOf(*library, process.mappings())) {
    forEachWord(memory_, data, [&](Address top, Address field) {
      if (arena.topField != 0 || !heap.contains(top) || top % kAlignment != 0) return;
      const bool isLast = heap.end - (top + chunkSizeAt(memory_, top)) < kAlignment;
      if (isLast || memory_.tryWord(field + kSizesFromTop[0] - kAlignment) == heap.size())
        arena = {field - kTopOffsets[0], field};
    });
  }
  return arena;
}

MallocChunks::Arena MallocChunks::arenaAt(Address address) const {
  const auto isOwn = [&](Address chunk) {
    return chunk != 0 && memory_.tryWord(chunk & ~(kLargestMallocHeap - 1)) == address;
  };
  // The oldest layout has the fast bin of the smallest chunks in that place.
  const Address first = memory_.tryWord(address + kTopWithoutFastBins).value_or(0);
  if (isOwn(first) && chunkSizeAt(memory_, first) > kSmallestChunk)
    return {address, address + kTopWithoutFastBins};
  for (const Address offset : kTopOffsets) {
    if (isOwn(memory_.tryWord(address + offset).value_or(0))) return {address, address + offset};
  }
  return {};
}

Address MallocChunks::firstChunkOf(const MallocRegion& region, const Arena& arena) const {
  const spi::AddressRange range = region.range;
  if (region.kind == MallocRegion::Kind::ArenaHeap && !range.contains(region.arena))
    return range.begin + region.arena % kLargestMallocHeap;
  for (const Address size : kSizesFromTop) {
    // The main heap has as many bytes as the last word but one of its arena says.
    const Address first = spi::alignUp(
        region.kind == MallocRegion::Kind::MainHeap
            ? range.end - memory_.tryWord(arena.topField + size - kAlignment).value_or(0)
            : arena.topField + size,
        kAlignment);
    if (range.contains(first) &&
        (memory_.tryWord(first + kWordSize).value_or(0) & kPreviousInUse) != 0)
      return first;
  }
  return range.begin;
}

// Whether a chunk is in use is in the header of the next. A heap that is not its arena's last ends
// with a header or two that have no block.
void MallocChunks::walk(Heap& heap, const Arena& arena) {
  const Address end = heap.region.range.end & ~(kAlignment - 1);
  const Address top = memory_.tryWord(arena.topField).value_or(0);
  Address at = firstChunkOf(heap.region, arena);
  const bool isWhole =
      spi::probe([&] {
        for (std::uint64_t size = 0; at + kHeaderSize <= end; at += size) {
          const std::uint64_t header = memory_.word(at + kWordSize);
          size = header & ~kFlagBits;
          const bool isFence = size < kSmallestChunk && end - at <= kSmallestChunk;
          if (!isFence && (size < kSmallestChunk || size % kAlignment != 0 || size > end - at ||
                           (at == top && size != end - at) || this->size() == UINT32_MAX - 1))
            return false;
          if ((header & kPreviousInUse) == 0 && this->size() != heap.first) {
            if (memory_.word(at) != at - addressOf(this->size() - 1)) return false;
            setState(this->size() - 1, State::Free);
          }
          if (isFence) break;
          add(at, at == top ? State::Free : State::InUse);
        }
        return true;
      }) == true;
  const auto last = size() != heap.first ? std::optional(size() - 1) : std::nullopt;
  if (!isWhole)
    damage_.push_back(
        {at, end - std::min(at, end), last, memory_.tryUnsigned(arena.lock, 4) != 0U});
  add(at, State::End);
}

void MallocChunks::indexPages(Heap& heap) const {
  ChunkId id = heap.first;
  for (Address page = heap.region.range.begin; page < heap.region.range.end + spi::kPageSize;
       page += spi::kPageSize) {
    while (stateOf(id) != State::End && addressOf(id + 1) <= page) {
      ++id;
    }
    heap.firstInPage.push_back(id);
  }
}

std::optional<ChunkId> MallocChunks::search(Address address) const {
  if (recent_ == nullptr || !recent_->region.range.contains(address)) {
    const auto heap = std::ranges::upper_bound(
        heaps_, address, {}, [](const Heap& each) { return each.region.range.end; });
    if (heap == heaps_.end() || !heap->region.range.contains(address)) return std::nullopt;
    recent_ = &*heap;
  }
  if (recent_->firstInPage.empty()) return recent_->first;
  const std::size_t page = (address - recent_->region.range.begin) / spi::kPageSize;
  const auto candidates = chunks_.all().subspan(
      recent_->firstInPage[page], recent_->firstInPage[page + 1] - recent_->firstInPage[page] + 1);
  const auto after = std::ranges::upper_bound(candidates, address | kStateBits);
  if (after == candidates.begin()) return std::nullopt;
  const auto id = static_cast<ChunkId>(&*std::prev(after) - chunks_.all().data());
  return stateOf(id) != State::End ? std::optional(id) : std::nullopt;
}

// From 2.32 a link is stored with the number of its own page mixed in.
void MallocChunks::markCachedList(Address head, bool pointsAtBlocks, std::uint64_t chunkSize) {
  const auto chunkAt = [&](Address link) -> std::optional<ChunkId> {
    const Address block = pointsAtBlocks ? link : link + kHeaderSize;
    const auto id = blockAt(block);
    return id && blockOf(*id) == block && rangeOf(*id).size() == chunkSize ? id : std::nullopt;
  };
  for (auto id = chunkAt(head); id;) {
    setState(*id, State::Cached);
    const Address block = blockOf(*id);
    const Address link = memory_.tryWord(block).value_or(0);
    id = chunkAt(link ^ block >> 12);
    if (!id) id = chunkAt(link);
  }
}

// A thread's cache is itself a block: a small count for each size, and then the heads of the lists.
void MallocChunks::markThreadCache(ChunkId id) {
  struct Layout {
    std::uint64_t chunkSize;
    std::uint64_t countSize;
    std::uint64_t bins;
  };
  constexpr std::array<Layout, 3> kLayouts{{{0x250, 1, 64}, {0x290, 2, 64}, {0x300, 2, 76}}};
  constexpr std::uint64_t kSmallBins = 64;
  const auto* layout = std::ranges::find(kLayouts, rangeOf(id).size(), &Layout::chunkSize);
  if (layout == kLayouts.end()) return;
  const Address heads = blockOf(id) + layout->bins * layout->countSize;
  const auto sizeOf = [](std::uint64_t bin) { return kSmallestChunk + bin * kAlignment; };
  for (std::uint64_t bin = 0; bin < kSmallBins; ++bin) {
    const auto head = memory_.tryWord(heads + bin * kWordSize);
    const auto count =
        memory_.tryUnsigned(blockOf(id) + bin * layout->countSize, layout->countSize);
    if (!head || count > 1000U || (*head != 0 && (count == 0U && layout->bins == kSmallBins)) ||
        (*head != 0 && chunkSizeAt(memory_, *head - kHeaderSize) != sizeOf(bin)))
      return;
  }
  for (std::uint64_t bin = 0; bin < kSmallBins; ++bin) {
    markCachedList(memory_.word(heads + bin * kWordSize), true, sizeOf(bin));
  }
}

}  // namespace jdump::runtime
