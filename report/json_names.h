#pragma once

#include <array>
#include <string_view>

#include "analysis/diagnosis.h"

// What JSON calls each kind of thing, in the order of its enum.
namespace jdump::report {

template <typename Enum, std::size_t N>
std::string_view pick(Enum value, const std::array<std::string_view, N>& names) {
  return names.at(static_cast<std::size_t>(value));
}

inline std::string_view nameOf(ProblemKind kind) {
  return pick<ProblemKind, 3>(kind, {"unavailable", "corrupt", "limit"});
}
inline std::string_view nameOf(FrameTrust trust) {
  return pick<FrameTrust, 5>(trust, {"exact", "approximate", "cfi", "frame_pointer", "scan"});
}
inline std::string_view nameOf(NativeFrame::Kind kind) {
  return pick<NativeFrame::Kind, 3>(kind, {"native", "stub", "signal"});
}
inline std::string_view nameOf(Crash::Cause cause) {
  return pick<Crash::Cause, 6>(cause, {"fault", "abort", "vm_error", "oom", "external", "unknown"});
}
inline std::string_view nameOf(FrameKind kind) {
  return pick<FrameKind, 4>(kind, {"interpreted", "compiled", "inlined", "native_method"});
}
inline std::string_view nameOf(Tier tier) {
  return pick<Tier, 4>(tier, {"interpreter", "native_wrapper", "baseline", "optimizing"});
}
inline std::string_view nameOf(StackEnd end) {
  return pick<StackEnd, 5>(end, {"complete", "unreadable", "corrupt", "no_registers", "limit"});
}
inline std::string_view nameOf(LockRelation relation) {
  return pick<LockRelation, 5>(
      relation, {"locked", "waiting_to_lock", "waiting_on", "parked_on", "eliminated"});
}
inline std::string_view nameOf(Dependency::Kind kind) {
  return pick<Dependency::Kind, 8>(
      kind, {"monitor", "ownable_synchronizer", "class_initialization", "join", "future",
             "read_lock", "queued_behind", "native_mutex"});
}
inline std::string_view nameOf(PoolWait::Kind kind) {
  return pick<PoolWait::Kind, 2>(kind, {"carriers", "executor"});
}
inline std::string_view nameOf(ThreadPool::Kind kind) {
  return pick<ThreadPool::Kind, 2>(kind, {"executor", "fork_join"});
}

inline std::string_view nameOf(analysis::ShutdownWait wait) {
  return pick<analysis::ShutdownWait, 2>(wait, {"hook", "non_daemon_threads"});
}

inline std::string_view nameOf(SocketWait::Operation operation) {
  return pick<SocketWait::Operation, 4>(operation, {"read", "write", "connect", "accept"});
}

inline std::string_view nameOf(analysis::ContendedLock::Kind kind) {
  return pick<analysis::ContendedLock::Kind, 4>(
      kind, {"monitor", "ownable_synchronizer", "class_initialization", "native_mutex"});
}
inline std::string_view nameOf(Pinning::Reason reason) {
  return pick<Pinning::Reason, 4>(reason,
                                  {"monitor", "native_frame", "class_initialization", "unknown"});
}
inline std::string_view nameOf(LocalVariable::Status status) {
  return pick<LocalVariable::Status, 6>(
      status,
      {"known", "null", "optimized_out", "scalar_replaced", "zero_or_dropped", "unreadable"});
}

}  // namespace jdump::report
