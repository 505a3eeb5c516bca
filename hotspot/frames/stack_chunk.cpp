#include "hotspot/frames/stack_chunk.h"

#include <algorithm>

#include "javalib/jdk/collections.h"

namespace jdump::hotspot {

StackChunk::StackChunk(const ObjectHeap& heap, const spi::Object& chunk)
    : start_(chunk.address() + heap.classOf(chunk.address()).instanceSize()),
      lightLockCount_(chunk.has("lockStackSize") ? chunk.integer("lockStackSize") : 0) {
  constexpr std::int64_t kHasBitmap = 1 << 4;
  const std::int64_t size = chunk.integer("size");
  const std::int64_t sp = chunk.integer("sp");
  // The oldest frame's arguments lie past the bottom.
  const std::int64_t bottom =
      chunk.has("bottom") ? chunk.integer("bottom") : size - chunk.integer("argsize");
  if (sp < 0 || sp > size || bottom < 0 || bottom > size) {
    spi::corrupt("the stack chunk at {:#x} is damaged", chunk.address());
  }
  frames_ = {spi::plusWords(start_, sp), spi::plusWords(start_, bottom)};
  place_ = {heap.hasNarrowReferences() && (chunk.integer("flags") & kHasBitmap) != 0,
            spi::plusWords(start_, size)};
}

std::vector<StackChunk> StackChunk::allOf(const ObjectHeap& heap, Address continuation) {
  if (heap.mayBeCompacting()) spi::unavailable("a collection may have been moving its frames");
  const auto tail =
      spi::Object(heap, continuation).expect("jdk.internal.vm.Continuation").reference("tail");
  std::vector<StackChunk> chunks;
  for (const spi::Object& object : javalib::chain(tail, "parent")) {
    const StackChunk chunk(heap, object.expect("jdk.internal.vm.StackChunk"));
    if (chunk.frames_.begin < chunk.frames_.end) chunks.push_back(chunk);
  }
  std::reverse(chunks.begin(), chunks.end());
  return chunks;
}

Frame StackChunk::newestFrame(const FrameContext& context) const {
  const auto frame = adopt(context, context.callerAt(frames_.begin));
  if (!frame) spi::corrupt("the stack chunk at {:#x} is too small for a frame", start_);
  return *frame;
}

std::optional<Frame> StackChunk::adopt(const FrameContext& context, Frame caller) const {
  const Address link = spi::plusWords(caller.extendedSp, -context.vm.slots.callerSp);
  if (spi::plusWords(caller.sp, context.vm.slots.callerSp) >= frames_.end) return std::nullopt;
  // A chunk can move, so an interpreted frame's pointer is kept as a distance.
  const CodeBlob* blob = context.code.find(caller.pc);
  if (blob != nullptr && blob->kind == CodeBlob::Kind::Interpreter) {
    caller.fp = spi::plusWords(link, static_cast<std::int64_t>(caller.fp));
  }
  caller.chunk = place_;
  return caller;
}

std::vector<Address> StackChunk::lightLocks(const ObjectHeap& heap) const {
  std::vector<Address> objects;
  for (std::int64_t i = 0; i < lightLockCount_; ++i) {
    objects.push_back(heap.fromRoot(heap.memory().word(spi::plusWords(start_, i)), place_));
  }
  return objects;
}

}  // namespace jdump::hotspot
