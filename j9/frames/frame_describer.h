#pragma once

#include <vector>

#include "j9/frames/frame_cursor.h"
#include "j9/objects/object_heap.h"

namespace jdump::j9 {

/// Turns the frames of one stack, newest first, into the model's.
class FrameDescriber {
 public:
  /// `records` is the thread's list of the monitors that its interpreted frames have entered.
  FrameDescriber(const FrameContext& context, const ObjectHeap& heap, Address stackEnd,
                 Address records, StackDetail detail)
      : context_(context), heap_(heap), stackEnd_(stackEnd), records_(records), detail_(detail) {}

  void describe(const Frame& frame, bool isRunning, std::vector<StackFrame>& out);

 private:
  void describeCompiled(const Frame& frame, bool isRunning, std::vector<StackFrame>& out) const;
  void addCompiledLocks(const Frame& frame, const JitSite::Scope& scope,
                        StackFrame& described) const;
  void addLockOfNative(const Method& method, Address receiverSlot,
                       std::vector<FrameLock>& locks) const;
  std::vector<FrameLock> takeLocks(const Frame& frame);
  void addLockLines(const Method& method, StackFrame& described) const;
  void addVariables(const Method& method, StackFrame& described,
                    const javalib::Variables::Reader& read) const;
  void addLocals(const Frame& frame, StackFrame& described) const;
  void addReceiver(const Frame& frame, const Method& method, StackFrame& described) const;

  const FrameContext& context_;
  const ObjectHeap& heap_;
  Address stackEnd_;
  Address records_;
  StackDetail detail_;
};

}  // namespace jdump::j9
