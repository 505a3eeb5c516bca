#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "jdump/stack.h"

namespace jdump {

struct ThrownException final {
  JavaObject object;
  /// Where it was made, the newest frame first. Of a deep stack it may have only both ends.
  std::vector<JavaLocation> stack = {};
};

/// Something that has gone wrong, and that a waiting thread's objects or classes refer to.
struct FailureSign final {
  enum class Kind {
    EndedThread,
    DeadPeriodicTask,
    FailedFuture,
    CancelledFuture,
    TerminatedExecutor,
    StoredException,
  };

  Kind kind;
  JavaObject object;
  /// The field that leads to it, such as "Appender.worker", or "a variable of Job.run".
  std::string heldIn;
  /// For a thread.
  std::string name = {};
  std::optional<ThrownException> exception = {};
  /// The owner of that field has what the thread waits on too. For a sign with no exception, it
  /// also has no live thread or executor.
  bool isBesideWait = false;
};

/// Exceptions of one class and place that lie in the heap, perhaps as garbage.
struct ExceptionGroup final {
  ThrownException example;
  std::uint64_t count = 0;
  /// A future holds it, so that it was printed only if something asked for the result.
  bool isInFuture = false;
  bool isError = false;
};

}  // namespace jdump
