#pragma once

#include <optional>
#include <vector>

#include "hotspot/frames/frame.h"

namespace jdump::hotspot {

/// A stretch of a continuation's frames, frozen in the heap.
class StackChunk {
 public:
  /// The chunks of a Continuation that hold frames, the oldest first.
  static std::vector<StackChunk> allOf(const ObjectHeap& heap, Address continuation);

  Frame newestFrame(const FrameContext& context) const;
  /// Corrects a caller that was read as if from a thread's stack, for its place in this chunk. None
  /// past the chunk's oldest frame.
  std::optional<Frame> adopt(const FrameContext& context, Frame caller) const;
  /// Whether a frame that ends there is the oldest.
  bool endsAt(Address frameEnd) const { return frameEnd >= frames_.end; }
  /// The objects in the list of light locks that the thread had when it unmounted.
  std::vector<Address> lightLocks(const ObjectHeap& heap) const;

 private:
  StackChunk(const ObjectHeap& heap, const spi::Object& chunk);

  Address start_;
  spi::AddressRange frames_;
  InChunk place_;
  std::int64_t lightLockCount_;
};

}  // namespace jdump::hotspot
