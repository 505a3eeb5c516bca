#pragma once

#include <string_view>

#include "analysis/compare/comparison.h"
#include "analysis/memory/inspection.h"
#include "analysis/threads/contention.h"
#include "util/unreachable.h"

// What JSON calls each value of an enum.

namespace jdump::report {

inline std::string_view nameOf(ProblemKind value) {
  switch (value) {
    case ProblemKind::Unavailable: return "unavailable";
    case ProblemKind::Corrupt: return "corrupt";
    case ProblemKind::Limit: return "limit";
  }
  util::unreachable();
}

inline std::string_view nameOf(FrameTrust value) {
  switch (value) {
    case FrameTrust::Exact: return "exact";
    case FrameTrust::Approximate: return "approximate";
    case FrameTrust::Cfi: return "cfi";
    case FrameTrust::FramePointer: return "frame_pointer";
    case FrameTrust::Scan: return "scan";
  }
  util::unreachable();
}

inline std::string_view nameOf(NativeFrame::Kind value) {
  switch (value) {
    case NativeFrame::Kind::Function: return "native";
    case NativeFrame::Kind::Stub: return "stub";
    case NativeFrame::Kind::Signal: return "signal";
  }
  util::unreachable();
}

inline std::string_view nameOf(Crash::Cause value) {
  switch (value) {
    case Crash::Cause::Fault: return "fault";
    case Crash::Cause::Abort: return "abort";
    case Crash::Cause::VmError: return "vm_error";
    case Crash::Cause::OutOfMemory: return "oom";
    case Crash::Cause::External: return "external";
    case Crash::Cause::Unknown: return "unknown";
  }
  util::unreachable();
}

inline std::string_view nameOf(FrameKind value) {
  switch (value) {
    case FrameKind::Interpreted: return "interpreted";
    case FrameKind::Compiled: return "compiled";
    case FrameKind::Inlined: return "inlined";
    case FrameKind::NativeMethod: return "native_method";
  }
  util::unreachable();
}

inline std::string_view nameOf(Tier value) {
  switch (value) {
    case Tier::Interpreter: return "interpreter";
    case Tier::NativeWrapper: return "native_wrapper";
    case Tier::Baseline: return "baseline";
    case Tier::Optimizing: return "optimizing";
  }
  util::unreachable();
}

inline std::string_view nameOf(StackEnd value) {
  switch (value) {
    case StackEnd::Complete: return "complete";
    case StackEnd::Unreadable: return "unreadable";
    case StackEnd::Corrupt: return "corrupt";
    case StackEnd::NoRegisters: return "no_registers";
    case StackEnd::Limit: return "limit";
  }
  util::unreachable();
}

inline std::string_view nameOf(LockRelation value) {
  switch (value) {
    case LockRelation::Locked: return "locked";
    case LockRelation::WaitingToLock: return "waiting_to_lock";
    case LockRelation::WaitingOn: return "waiting_on";
    case LockRelation::ParkedOn: return "parked_on";
    case LockRelation::Eliminated: return "eliminated";
  }
  util::unreachable();
}

inline std::string_view nameOf(Dependency::Kind value) {
  switch (value) {
    case Dependency::Kind::Monitor: return "monitor";
    case Dependency::Kind::OwnableSynchronizer: return "ownable_synchronizer";
    case Dependency::Kind::ClassInitialization: return "class_initialization";
    case Dependency::Kind::Join: return "join";
    case Dependency::Kind::Future: return "future";
    case Dependency::Kind::ReadLock: return "read_lock";
    case Dependency::Kind::QueuedBehind: return "queued_behind";
    case Dependency::Kind::NativeMutex: return "native_mutex";
    case Dependency::Kind::Reacquire: return "reacquire";
  }
  util::unreachable();
}

inline std::string_view nameOf(Task::State value) {
  switch (value) {
    case Task::State::Suspended: return "suspended";
    case Task::State::Running: return "running";
    case Task::State::Queued: return "queued";
  }
  util::unreachable();
}

inline std::string_view nameOf(Task::Wait value) {
  switch (value) {
    case Task::Wait::Unknown: return "unknown";
    case Task::Wait::Delay: return "delay";
    case Task::Wait::Mutex: return "mutex";
    case Task::Wait::Semaphore: return "semaphore";
    case Task::Wait::Send: return "send";
    case Task::Wait::Receive: return "receive";
    case Task::Wait::Job: return "job";
    case Task::Wait::Deferred: return "deferred";
    case Task::Wait::Children: return "children";
  }
  util::unreachable();
}

inline std::string_view nameOf(PoolWait::Kind value) {
  switch (value) {
    case PoolWait::Kind::Carrier: return "carriers";
    case PoolWait::Kind::QueuedTask: return "executor";
  }
  util::unreachable();
}

inline std::string_view nameOf(SocketWait::Operation value) {
  switch (value) {
    case SocketWait::Operation::Read: return "read";
    case SocketWait::Operation::Write: return "write";
    case SocketWait::Operation::Connect: return "connect";
    case SocketWait::Operation::Accept: return "accept";
  }
  util::unreachable();
}

inline std::string_view nameOf(Pinning::Reason value) {
  switch (value) {
    case Pinning::Reason::Monitor: return "monitor";
    case Pinning::Reason::NativeFrame: return "native_frame";
    case Pinning::Reason::ClassInitialization: return "class_initialization";
    case Pinning::Reason::Unknown: return "unknown";
  }
  util::unreachable();
}

inline std::string_view nameOf(LocalVariable::Status value) {
  switch (value) {
    case LocalVariable::Status::Known: return "known";
    case LocalVariable::Status::Null: return "null";
    case LocalVariable::Status::OptimizedOut: return "optimized_out";
    case LocalVariable::Status::ScalarReplaced: return "scalar_replaced";
    case LocalVariable::Status::ZeroOrDropped: return "zero_or_dropped";
    case LocalVariable::Status::Unreadable: return "unreadable";
    case LocalVariable::Status::NotRecorded: return "not_recorded";
  }
  util::unreachable();
}

inline std::string_view nameOf(analysis::ContendedLock::Kind value) {
  switch (value) {
    case analysis::ContendedLock::Kind::Monitor: return "monitor";
    case analysis::ContendedLock::Kind::Synchronizer: return "ownable_synchronizer";
    case analysis::ContendedLock::Kind::ClassInitialization: return "class_initialization";
    case analysis::ContendedLock::Kind::NativeMutex: return "native_mutex";
  }
  util::unreachable();
}

inline std::string_view nameOf(analysis::AddressMeaning::Kind value) {
  switch (value) {
    case analysis::AddressMeaning::Kind::JniEnv: return "jni_env";
    case analysis::AddressMeaning::Kind::VmThread: return "vm_thread";
    case analysis::AddressMeaning::Kind::Stack: return "stack";
    case analysis::AddressMeaning::Kind::Monitor: return "monitor";
    case analysis::AddressMeaning::Kind::Mutex: return "mutex";
    case analysis::AddressMeaning::Kind::Code: return "code";
    case analysis::AddressMeaning::Kind::Module: return "module";
  }
  util::unreachable();
}

inline std::string_view nameOf(Histogram::Scope value) {
  switch (value) {
    case Histogram::Scope::All: return "all";
    case Histogram::Scope::Reachable: return "reachable";
  }
  util::unreachable();
}

inline std::string_view nameOf(PathStep::Via value) {
  switch (value) {
    case PathStep::Via::StaticField: return "static_field";
    case PathStep::Via::ThreadLocal: return "thread_local";
    case PathStep::Via::Local: return "local";
    case PathStep::Via::Monitor: return "monitor";
    case PathStep::Via::Thread: return "thread";
    case PathStep::Via::JniHandle: return "jni_handle";
    case PathStep::Via::Class: return "class";
    case PathStep::Via::Vm: return "vm";
    case PathStep::Via::Finalization: return "finalization";
    case PathStep::Via::SoftReference: return "soft_reference";
    case PathStep::Via::WeakReference: return "weak_reference";
    case PathStep::Via::Field: return "field";
    case PathStep::Via::Element: return "element";
    case PathStep::Via::Internal: return "internal";
  }
  util::unreachable();
}

inline std::string_view nameOf(MemoryLimit::Source value) {
  switch (value) {
    case MemoryLimit::Source::Container: return "container";
    case MemoryLimit::Source::MaxRam: return "max_ram";
    case MemoryLimit::Source::Machine: return "machine";
  }
  util::unreachable();
}

inline std::string_view nameOf(NativeBlocks::Kind value) {
  switch (value) {
    case NativeBlocks::Kind::OfJavaObjects: return "java_objects";
    case NativeBlocks::Kind::AwaitingCleanup: return "awaiting_cleanup";
    case NativeBlocks::Kind::OfDirectBuffers: return "direct_buffers";
    case NativeBlocks::Kind::OfLibrary: return "library";
    case NativeBlocks::Kind::OfVm: return "vm";
    case NativeBlocks::Kind::Leaked: return "leaked";
  }
  util::unreachable();
}

inline std::string_view nameOf(KeyPattern::Form value) {
  switch (value) {
    case KeyPattern::Form::Any: return "any";
    case KeyPattern::Form::Number: return "number";
    case KeyPattern::Form::Uuid: return "uuid";
  }
  util::unreachable();
}

inline std::string_view nameOf(Holder::Kind value) {
  switch (value) {
    case Holder::Kind::Object: return "object";
    case Holder::Kind::Alike: return "alike";
    case Holder::Kind::Shared: return "shared";
    case Holder::Kind::Scattered: return "scattered";
  }
  util::unreachable();
}

inline std::string_view nameOf(analysis::Progress progress) {
  switch (progress) {
    case analysis::Progress::Stuck: return "stuck";
    case analysis::Progress::Moving: return "moving";
    case analysis::Progress::Idle: return "idle";
    case analysis::Progress::Waiting: return "waiting";
    case analysis::Progress::New: return "new";
    case analysis::Progress::Ended: return "ended";
    case analysis::Progress::Unknown: return "unknown";
  }
  util::unreachable();
}

inline std::string_view nameOf(analysis::Course course) {
  using enum analysis::Course;
  switch (course) {
    case Permanent: return "permanent";
    case Persists: return "persists";
    case Recurs: return "recurs";
    case New: return "new";
    case Passed: return "passed";
    case Unknown: return "unknown";
  }
  util::unreachable();
}

inline std::string_view nameOf(analysis::Growth::Kind kind) {
  using enum analysis::Growth::Kind;
  switch (kind) {
    case Threads: return "threads";
    case Queue: return "queue";
    case Area: return "area";
    case NativeOwner: return "native_owner";
    case Heap: return "java_heap";
    case Metaspace: return "metaspace";
    case DirectMemory: return "direct";
    case Class: return "class";
    case Holder: return "holder";
  }
  util::unreachable();
}

}  // namespace jdump::report
