#pragma once

#include <functional>
#include <span>
#include <vector>

#include "jdump/java_thread.h"

namespace jdump::analysis {

/// Threads in the same state, at the same lines, with the same kinds of lock .
struct ThreadGroup {
  std::vector<JavaThread> threads;
  /// The first thread's.
  JavaStack stack;
  /// For each lock of the stack in turn, whether it is the same object in every thread.
  std::vector<bool> lockIsShared;
  /// The first thread's, unless those of another differ.
  std::vector<Dependency> dependencies;
  /// How many threads have each of the first few waits on sockets.
  std::vector<std::pair<SocketWait, std::size_t>> sockets = {};
};

/// In the order of each group's first thread. Those that `standsAlone` picks are not folded.
std::vector<ThreadGroup> foldThreads(std::span<const JavaThread> threads,
                                     const std::function<JavaStack(JavaThread)>& walk,
                                     const std::function<bool(JavaThread)>& standsAlone);

/// One of the two is set.
struct AnyFrame {
  const StackFrame* java = nullptr;
  const NativeFrame* native = nullptr;
};

/// Newest first.
std::vector<AnyFrame> inOrder(const JavaStack& stack);

/// A stretch of frames that recursion repeats.
struct Repetition {
  std::size_t length = 1;
  std::size_t count = 1;
};

/// The repetition at the start of `frames`, or a single frame if there is none worth folding.
Repetition leadingRepetition(std::span<const AnyFrame> frames);

}  // namespace jdump::analysis
