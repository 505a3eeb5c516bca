#pragma once

#include <optional>
#include <vector>

#include "hotspot/frames/frame.h"

namespace jdump::hotspot {

/// A stretch of a continuation's frames, frozen in the heap.
class StackChunk {
 public:
  /// Those of a Continuation that hold frames, the oldest first.
  static std::vector<StackChunk> allOf(const ObjectHeap& heap, Address continuation);

  Frame newestFrame(const FrameContext& context) const;
  /// Makes a frozen frame of a caller as a thread's stack would have it. None past the oldest.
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
