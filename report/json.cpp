#include <array>

#include "analysis/incidents.h"
#include "analysis/places.h"
#include "report/json_writer.h"
#include "report/reasons.h"
#include "report/report.h"

namespace jdump::report {
namespace {

using analysis::ContendedLock;
using analysis::Diagnosis;
using analysis::Edge;
using analysis::Finding;

template <typename Enum, std::size_t N>
std::string_view pick(Enum value, const std::array<std::string_view, N>& names) {
  return names.at(static_cast<std::size_t>(value));
}

std::string_view nameOf(ProblemKind kind) {
  return pick<ProblemKind, 3>(kind, {"unavailable", "corrupt", "limit"});
}
std::string_view nameOf(FrameTrust trust) {
  return pick<FrameTrust, 5>(trust, {"exact", "approximate", "cfi", "frame_pointer", "scan"});
}
std::string_view nameOf(NativeFrame::Kind kind) {
  return pick<NativeFrame::Kind, 3>(kind, {"native", "stub", "signal"});
}
std::string_view nameOf(Crash::Cause cause) {
  return pick<Crash::Cause, 6>(cause, {"fault", "abort", "vm_error", "oom", "external", "unknown"});
}
std::string_view nameOf(FrameKind kind) {
  return pick<FrameKind, 4>(kind, {"interpreted", "compiled", "inlined", "native_method"});
}
std::string_view nameOf(Tier tier) {
  return pick<Tier, 4>(tier, {"interpreter", "native_wrapper", "baseline", "optimizing"});
}
std::string_view nameOf(StackEnd end) {
  return pick<StackEnd, 5>(end, {"complete", "unreadable", "corrupt", "no_registers", "limit"});
}
std::string_view nameOf(LockRelation relation) {
  return pick<LockRelation, 5>(
      relation, {"locked", "waiting_to_lock", "waiting_on", "parked_on", "eliminated"});
}
std::string_view nameOf(Dependency::Kind kind) {
  return pick<Dependency::Kind, 8>(
      kind, {"monitor", "ownable_synchronizer", "class_initialization", "join", "future",
             "read_lock", "queued_behind", "native_mutex"});
}
std::string_view nameOf(PoolWait::Kind kind) {
  return pick<PoolWait::Kind, 2>(kind, {"carriers", "executor"});
}
std::string_view nameOf(ContendedLock::Kind kind) {
  return pick<ContendedLock::Kind, 4>(
      kind, {"monitor", "ownable_synchronizer", "class_initialization", "native_mutex"});
}
std::string_view nameOf(Pinning::Reason reason) {
  return pick<Pinning::Reason, 4>(reason,
                                  {"monitor", "native_frame", "class_initialization", "unknown"});
}
std::string_view nameOf(LocalVariable::Status status) {
  return pick<LocalVariable::Status, 6>(
      status,
      {"known", "null", "optimized_out", "scalar_replaced", "zero_or_dropped", "unreadable"});
}

template <typename T>
std::optional<T> known(const Result<T>& result) {
  return result ? std::optional<T>(*result) : std::nullopt;
}

/// `get` of the value, if there is one.
template <typename T>
auto part(const std::optional<T>& whole, const auto& get) {
  using Part = std::remove_cvref_t<std::invoke_result_t<decltype(get), const T&>>;
  return whole ? std::optional<Part>(std::invoke(get, *whole)) : std::nullopt;
}

std::optional<Hex> hex(std::optional<Address> address) {
  return part(address, [](Address value) { return Hex{value}; });
}

/// A thread with all that is known of it, where others are only an id.
struct WholeThread {
  JavaThread thread;
};

class Document : public JsonWriter<Document> {
 public:
  Document(const Report& report, std::ostream& out)
      : JsonWriter(out), diagnosis_(report.diagnosis), detail_(report.detail) {}

 private:
  friend JsonWriter<Document>;
  using JsonWriter::value;

  void value(JavaThread thread) { value(thread.id()); }
  void value(JavaClass type) { value(type.name()); }

  void members(const Report& report) {
    key("schema", 1);
    key("source", analysis::nameOf(diagnosis_.dump.kind()));
    key("time", diagnosis_.dump.time());
    const auto marks = analysis::marksOf(diagnosis_);
    key("marks", std::vector(marks.begin(), marks.end()));
    key("image", diagnosis_.dump.image());
    key("runtime", diagnosis_.runtime);
    key("crash", diagnosis_.crash);
    key("running_tests", diagnosis_.tests);
    key("findings", diagnosis_.findings);
    key("contended_locks", diagnosis_.contendedLocks);
    std::vector<WholeThread> threads;
    threads.reserve(report.threads.size());
    for (const JavaThread thread : report.threads) {
      threads.push_back({thread});
    }
    key("threads", threads);
    key("problems", diagnosis_.problems);
  }

  void members(const Image& image) {
    key("arch", image.architecture());
    key("pid", image.processId());
    key("truncated", image.isTruncated());
    key("modules", image.modules());
  }

  void members(const ImageModule& module) {
    key("path", module.path);
    key("base", Hex{module.base});
    key("size", module.end - module.base);
  }

  void members(const JavaRuntime& runtime) {
    const RuntimeDescription& description = runtime.description();
    key("vm", description.vm);
    key("version", description.version);
    key("application", description.application);
    key("collector", description.collector);
    key("max_heap_bytes", description.maxHeapBytes);
    key("options", description.options);
    key("safepoint", known(diagnosis_.safepoint).has_value()
                         ? std::optional(SafepointState{*diagnosis_.safepoint})
                         : std::nullopt);
  }

  struct SafepointState {
    std::optional<Safepoint> safepoint;
  };

  void members(const SafepointState& state) {
    const Safepoint safepoint = state.safepoint.value_or(Safepoint());
    key("state", std::string_view(!state.safepoint    ? "none"
                                  : safepoint.reached ? "reached"
                                                      : "reaching"));
    key("operation", safepoint.operation);
    key("not_stopped", safepoint.notStopped);
  }

  void members(const Crash& crash) {
    const analysis::CrashSite& site = *diagnosis_.crashSite;
    key("cause", nameOf(crash.cause));
    key("signal", crash.signal);
    key("code", crash.code);
    key("fault_address", hex(crash.faultAddress));
    key("sender", crash.sender);
    key("thread", diagnosis_.crashedThread);
    key("stack_overflow", site.isStackOverflow);
    key("message", crash.message);
    key("source", crash.source);
    key("compiling", crash.compiling);
    key("frame", diagnosis_.hasCrashed() ? site.blamedFrame() : std::nullopt);
    key("registers", Registers{crash.registers});
    key("test", diagnosis_.test);
    key("signature", diagnosis_.crashSignature->text);
    key("signature_version", analysis::kSignatureVersion);
    key("signature_complete", diagnosis_.crashSignature->isComplete);
  }

  struct Registers {
    std::span<const Register> all;
  };

  void members(const Registers& registers) {
    for (const Register& each : registers.all) {
      key(each.name.c_str(), Hex{each.value});
    }
  }

  void members(const analysis::AnyFrame& frame) {
    frame.java != nullptr ? members(*frame.java) : members(*frame.native);
  }

  void members(const NativeFrame& frame) {
    key("kind", nameOf(frame.kind));
    key("symbol", frame.location.function);
    key("module", analysis::moduleName(frame));
    key("offset", hex(frame.offset));
    key("file", frame.location.file);
    key("line", frame.location.line);
    key("inlined", frame.location.isInlined);
    key("pc", hex(frame.pc));
    key("trust", nameOf(frame.trust));
    key("caller_unknown", frame.callerUnknown);
  }

  void members(const Finding& finding) {
    key("kind", analysis::nameOf(finding.kind));
    key("threads", finding.threads);
    key("blocked", finding.blocked);
    key("edges", finding.edges);
    key("pools", finding.pools);
    key("signature", finding.signature);
    key("signature_version", analysis::kSignatureVersion);
  }

  void members(const Dependency& dependency) {
    key("to", dependency.on);
    key("kind", nameOf(dependency.kind));
    key("object", Hex{dependency.object.address()});
    key("class", dependency.object.javaClass());
    key("timed", dependency.timed);
    key("reason", reasonFor(dependency));
  }

  void members(const Edge& edge) {
    key("from", edge.from);
    members(edge.dependency);
    key("waits_at", edge.waitsAt);
    key("taken_at", edge.takenAt);
    key("waits_in", edge.waitsIn);
  }

  void members(const analysis::FullPool& pool) {
    key("kind", nameOf(pool.kind));
    members(pool.object);
    key("occupants", pool.occupants);
    key("waiters", pool.waiters);
  }

  void members(const PoolWait& wait) {
    key("kind", nameOf(wait.kind));
    members(wait.pool);
    key("timed", wait.timed);
  }

  void members(const ContendedLock& lock) {
    key("kind", nameOf(lock.kind));
    members(lock.object);
    key("owner", lock.owner);
    key("ended_owner", lock.endedOwner);
    key("readers", lock.readers);
    key("waiters", lock.waiters);
  }

  void members(const Pinning& pinning) {
    key("reason", nameOf(pinning.reason));
    key("at", pinning.place);
  }

  void members(const LocalVariable& local) {
    key("slot", local.slot);
    key("name", local.name);
    key("type", local.type);
    key("status", nameOf(local.status));
    key("class", local.object ? local.object->javaClass() : local.scalarReplacedClass);
    key("address", hex(part(local.object, &JavaObject::address)));
    key("value", local.value);
    key("truncated", local.truncated);
  }

  void members(const JavaObject& object) {
    key("address", Hex{object.address()});
    key("class", object.javaClass());
    key("represents", object.representedClass());
  }

  void members(const Blocker& blocker) {
    members(blocker.object);
    key("owner", blocker.owner);
    key("ended_owner", blocker.endedOwner);
  }

  void members(const StackSection& section) {
    key("base", Hex{section.base});
    key("size", section.size);
  }

  void members(const JavaLocation& location) {
    key("class", location.method.declaringClass());
    key("method", location.method.name());
    const std::string& descriptor = location.method.descriptor();
    key("descriptor",
        descriptor.empty() ? std::nullopt : std::optional<std::string_view>(descriptor));
    key("file", location.method.sourceFile());
    key("line", location.line);
    key("bci", location.bci);
  }

  void members(const StackFrame& frame) {
    key("kind", nameOf(frame.kind));
    members(frame.location);
    key("hidden", frame.location.method.isHidden());
    key("trust", nameOf(frame.trust));
    key("tier", nameOf(frame.tier));
    key("osr", frame.onStackReplaced);
    key("deoptimized", frame.deoptimized);
    key("pc", hex(frame.pc));
    key("locks", frame.locks);
    if (detail_.locals) key("locals", frame.locals);
  }

  void members(const FrameLock& lock) {
    if (lock.object) {
      members(*lock.object);
    } else {
      key("address", std::nullopt);
      key("class", lock.scalarReplacedClass);
      key("represents", std::nullopt);
    }
    key("relation", nameOf(lock.relation));
    key("line", lock.line);
  }

  void members(const Problem& problem) {
    key("kind", nameOf(problem.kind));
    key("message", problem.message);
    key("hint", problem.hint.empty() ? std::nullopt : std::optional(problem.hint));
  }

  void members(const WholeThread& whole) {
    const JavaThread thread = whole.thread;
    const auto state = known(thread.state());
    const bool isMixed =
        detail_.nativeFrames || thread.isNative() || thread == diagnosis_.crashedThread;
    JavaStack stack = thread.stack({.locals = detail_.locals, .nativeFrames = isMixed});
    stack.problems.insert(stack.problems.begin(), thread.problems().begin(),
                          thread.problems().end());
    key("id", thread.id());
    key("name", thread.name());
    key("daemon", known(thread.isDaemon()));
    key("priority", known(thread.priority()));
    key("native", thread.isNative());
    key("virtual", thread.isVirtual());
    key("carrier", thread.carrier());
    key("carries", thread.mountedThread());
    key("pinned", thread.pinning());
    key("os_tid", thread.osThreadId());
    key("jni_env", hex(known(thread.jniEnv())));
    key("object", hex(part(known(thread.object()), &JavaObject::address)));
    key("stack_sections", thread.stackSections());
    key("state", part(state, &ThreadState::bits));
    key("state_names", part(state, &ThreadState::names));
    key("blocking_object", thread.blocker().valueOr(std::nullopt));
    key("waits_for", thread.dependencies());
    key("waits_for_pool", thread.poolWait());
    key("in_signal_handler", thread.isBlockedInSignalHandler());
    key("io", std::nullopt);
    key("synchronizers", diagnosis_.knowsAllSynchronizers
                             ? std::optional(diagnosis_.synchronizersOf(thread))
                             : std::nullopt);
    const ImageThread* native = isMixed ? thread.imageThread().valueOr(nullptr) : nullptr;
    key("registers",
        native != nullptr ? std::optional(Registers{native->registers}) : std::nullopt);
    key("stack_end", nameOf(stack.end));
    key("frames", analysis::inOrder(stack));
    key("problems", stack.problems);
  }

  const Diagnosis& diagnosis_;
  StackDetail detail_;
};

}  // namespace

void writeJson(const Report& report, std::ostream& out) { Document(report, out).write(report); }

}  // namespace jdump::report
