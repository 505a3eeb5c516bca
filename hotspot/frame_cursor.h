#pragma once

#include <optional>
#include <variant>

#include "hotspot/compiled_frame.h"
#include "hotspot/frame.h"
#include "hotspot/interpreted_frame.h"

namespace jdump::hotspot {

using JavaFrame = std::variant<InterpretedFrame, CompiledFrame>;

/// The thread whose stack is walked.
struct StackOwner {
  Address thread = 0;
  spi::AddressRange stack;
};

/// Where a walk begins. With neither, the thread has no Java frames.
struct StackTop {
  /// A compiled frame that is running, whose caller cannot be found from its size.
  std::optional<Frame> running;
  std::optional<Frame> frame;
};

/// The frame that a JavaFrameAnchor records, if it records one.
std::optional<Frame> anchoredFrame(const Vm& vm, Address anchor);

/// Steps through a thread's physical frames, by who owns each pc.
class FrameCursor {
 public:
  FrameCursor(const FrameContext& context, const StackOwner& owner, const StackTop& top)
      : context_(context), owner_(owner), running_(top.running), next_(top.frame) {}

  /// None past the bottom frame. Throws where the stack breaks off.
  std::optional<JavaFrame> next();

 private:
  void moveTo(const std::optional<Frame>& caller);
  std::optional<Frame> callerOfEntry(const Frame& frame) const;

  const FrameContext& context_;
  StackOwner owner_;
  std::optional<Frame> running_;
  std::optional<Frame> next_;
  /// The last frame given out, whose caller is found only when it is asked for.
  std::optional<JavaFrame> current_;
};

}  // namespace jdump::hotspot
