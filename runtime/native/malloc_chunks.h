#pragma once

#include "runtime/native/malloc_regions.h"
#include "util/growing_array.h"

namespace jdump::runtime {

using ChunkId = std::uint32_t;

/// Every chunk of glibc's malloc(), in address order. A chunk is a header of two words, and then
/// the block that the program got. Layouts are those of releases 2.17 to 2.42.
class MallocChunks {
 public:
  static constexpr Address kHeaderSize = 2 * spi::kWordSize;

  enum class State : std::uint8_t {
    InUse,
    Free,
    Cached,  ///< It is free, in a thread's cache or a fast bin, and looks in use to its neighbours.
    End,     ///< It is no chunk, but marks where the one before ends.
  };

  /// A place at which a heap's chunks do not add up. The rest of that heap is left out.
  struct Damage {
    Address chunk = 0;
    std::uint64_t lostBytes = 0;
    /// The chunk before it, if it is not the first.
    std::optional<ChunkId> before = {};
    /// A thread was changing the arena, so it may be sound.
    bool isLocked = false;
  };

  struct Heap {
    MallocRegion region;
    ChunkId first = 0;
    /// For each page, the first chunk that ends after its beginning. Empty for one large block.
    std::vector<ChunkId> firstInPage = {};
  };

  MallocChunks(const spi::Process& process, std::span<const MallocRegion> regions);

  const spi::Memory& memory() const { return memory_; }
  std::span<const Heap> heaps() const { return heaps_; }
  std::span<const Damage> damage() const { return damage_; }
  ChunkId size() const { return static_cast<ChunkId>(chunks_.size()); }
  State stateOf(ChunkId id) const { return static_cast<State>(chunks_[id] & kStateBits); }
  /// With its header.
  spi::AddressRange rangeOf(ChunkId id) const { return {addressOf(id), addressOf(id + 1)}; }
  Address blockOf(ChunkId id) const { return addressOf(id) + kHeaderSize; }

  /// A quick filter for the next two.
  bool mayHave(Address address) const { return span_.contains(address); }
  /// The chunk that has the address, be it in its header.
  [[gnu::always_inline]] std::optional<ChunkId> at(Address address) const {
    return mayHave(address) ? search(address) : std::nullopt;
  }
  /// The chunk in use whose block has the address.
  [[gnu::always_inline]] std::optional<ChunkId> blockAt(Address address) const {
    const auto id = at(address);
    return id && stateOf(*id) == State::InUse && address >= blockOf(*id) ? id : std::nullopt;
  }

 private:
  struct Arena {
    Address lock = 0;
    /// Where it keeps the address of its last chunk, which is free.
    Address topField = 0;
  };

  static constexpr Address kStateBits = 3;

  Address addressOf(ChunkId id) const { return chunks_[id] & ~kStateBits; }
  void add(Address chunk, State state) { chunks_.push(chunk | static_cast<Address>(state)); }
  void setState(ChunkId id, State state) {
    chunks_[id] = addressOf(id) | static_cast<Address>(state);
  }
  std::optional<ChunkId> search(Address address) const;
  Arena mainArenaOf(const spi::Process& process, spi::AddressRange heap) const;
  Arena arenaAt(Address address) const;
  Address firstChunkOf(const MallocRegion& region, const Arena& arena) const;
  void walk(Heap& heap, const Arena& arena);
  void indexPages(Heap& heap) const;
  void markCachedList(Address head, bool pointsAtBlocks, std::uint64_t chunkSize);
  void markThreadCache(ChunkId id);

  const spi::Memory& memory_;
  util::GrowingArray<Address> chunks_;
  std::vector<Heap> heaps_;
  spi::AddressRange span_;
  mutable const Heap* recent_ = nullptr;
  std::vector<Damage> damage_;
};

}  // namespace jdump::runtime
