#pragma once

#include "jdump/native_memory.h"
#include "runtime/native/malloc_chunks.h"

namespace jdump::runtime {

/// Gives each block in use to the owner that is the fewest pointers away from it. Any word with the
/// value of an address in a block is taken for a pointer, so a stale one may hide a leak, or give a
/// few blocks to the wrong owner.
class BlockOwners {
 public:
  using OwnerId = std::uint32_t;
  static constexpr OwnerId kNobody = 0;

  BlockOwners(const MallocChunks& chunks, const ResidentPages& resident)
      : chunks_(chunks), resident_(resident), owners_(chunks.size()) {}

  OwnerId ownerOf(ChunkId id) const { return owners_[id]; }
  /// Gives the owner the block that has the address, unless that has one. Returns whether it did.
  /// With `isOpaque`, the block is taken to have no pointers.
  bool claim(Address address, OwnerId owner, bool isOpaque = false);
  /// The same for each word of the range.
  void claimFrom(spi::AddressRange range, OwnerId owner);
  /// Gives each owner what its blocks lead to.
  void spread();
  /// The same for the blocks that were claimed by `claimSome`, but only that many pointers deep,
  /// and only by pointers to the beginnings of blocks.
  /// They go on when resume() is called.
  void spreadOnly(int levels, const std::function<void()>& claimSome);
  void resume();

 private:
  void spreadOneLevel();

  const MallocChunks& chunks_;
  const ResidentPages& resident_;
  std::vector<OwnerId> owners_;
  /// Those whose pointers have yet to be followed.
  std::vector<ChunkId> claimed_;
  std::vector<ChunkId> waiting_;
  /// How far into a block a pointer may lead.
  std::uint64_t deepestPointer_ = UINT64_MAX;
};

/// Fills in the count, the sizes, and what a sample of the blocks looks like.
class BlockTally {
 public:
  void add(const MallocChunks& chunks, ChunkId id);
  std::uint64_t bytes() const { return blocks_.bytes; }
  NativeBlocks describe(const spi::Process& process, const MallocChunks& chunks) const;

 private:
  NativeBlocks blocks_;
  /// Every `stride_`th of them.
  std::vector<ChunkId> sample_;
  std::uint64_t stride_ = 1;
};

}  // namespace jdump::runtime
