#pragma once

#include "readers/live/proc_files.h"

namespace jdump::readers::live {

/// What decides whether Linux lets us trace a process.
struct TracingRights {
  static TracingRights toward(TaskId process);

  /// 0 if the process has none.
  TaskId tracer = 0;
  std::uint32_t ownUser = 0;
  std::uint32_t itsUser = 0;
  bool isSameGroup = true;
  /// We have CAP_SYS_PTRACE.
  bool isCapable = false;
  /// The process has capabilities that we lack, or has changed its user, or has forbidden dumps.
  bool isProtected = false;
  /// Yama's ptrace_scope.
  int scope = 0;
};

/// Why a process with those rights was refused, and the cure.
Problem explainRefusal(const TracingRights& rights);

}  // namespace jdump::readers::live
