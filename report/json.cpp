#include <fmt/core.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <array>
#include <concepts>

#include "report/escaping.h"
#include "report/report.h"

namespace jdump::report {
namespace {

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
  return pick<FrameTrust, 2>(trust, {"exact", "approximate"});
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
  return pick<Dependency::Kind, 2>(kind, {"monitor", "ownable_synchronizer"});
}

struct Hex {
  Address value;
};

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

class Document {
 public:
  Document(const Diagnosis& diagnosis, std::ostream& out) : diagnosis_(diagnosis), out_(out) {}

  void write(const std::vector<JavaThread>& threads) {
    writer_.StartObject();
    key("schema", 1);
    key("image", diagnosis_.dump.image());
    key("runtime", diagnosis_.runtime);
    key("crash", diagnosis_.signal);
    key("findings", diagnosis_.findings);
    key("contended_locks", diagnosis_.contendedLocks);
    writer_.Key("threads");
    writer_.StartArray();
    for (const JavaThread thread : threads) {
      writeThread(thread);
      flush();
    }
    writer_.EndArray();
    key("problems", diagnosis_.problems);
    writer_.EndObject();
    flush();
    out_ << '\n';
  }

 private:
  void flush() {
    out_ << std::string_view(buffer_.GetString(), buffer_.GetSize());
    buffer_.Clear();
  }

  void key(const char* name, const auto& content) {
    writer_.Key(name);
    value(content);
  }

  void value(std::nullopt_t /*unknown*/) { writer_.Null(); }
  void value(std::same_as<bool> auto flag) { writer_.Bool(flag); }
  void value(std::signed_integral auto number) { writer_.Int64(number); }
  void value(std::uint64_t number) { writer_.Uint64(number); }
  void value(Hex address) { value(fmt::format("{:#x}", address.value)); }
  void value(JavaThread thread) { value(thread.id()); }
  void value(JavaClass type) { value(type.name()); }

  void value(std::string_view bytes) {
    const std::string text = validUtf8(bytes);
    writer_.String(text.data(), static_cast<rapidjson::SizeType>(text.size()));
  }

  template <typename T>
  void value(const std::optional<T>& content) {
    content ? value(*content) : value(std::nullopt);
  }

  template <typename T>
  void value(const std::vector<T>& list) {
    value(std::span<const T>(list));
  }

  template <typename T>
  void value(std::span<const T> list) {
    writer_.StartArray();
    for (const T& element : list) {
      value(element);
    }
    writer_.EndArray();
  }

  void value(const std::string& text) { value(std::string_view(text)); }
  void value(std::uint32_t number) { writer_.Uint(number); }

  template <typename Record>
  requires std::is_class_v<Record>
  void value(const Record& record) {
    writer_.StartObject();
    members(record);
    writer_.EndObject();
  }

  void members(const Image& image) {
    key("arch", image.architecture());
    key("pid", image.processId());
    key("truncated", image.missingBytes() != 0);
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

  void members(const FatalSignal& signal) {
    std::optional<std::string_view> cause;
    if (signal.origin == FatalSignal::Origin::Fault) cause = "fault";
    if (signal.origin == FatalSignal::Origin::External) cause = "external";
    key("cause", cause);
    key("signal", signal.name);
    key("fault_address", hex(signal.faultAddress));
    key("thread", diagnosis_.crashedThread);
    for (const char* name : {"test", "signature", "signature_version", "signature_complete"}) {
      key(name, std::nullopt);
    }
  }

  void members(const Finding& finding) {
    key("kind", analysis::nameOf(finding.kind));
    key("threads", finding.threads);
    key("blocked", finding.blocked);
    key("edges", finding.edges);
    key("signature", finding.signature);
  }

  void members(const Edge& edge) {
    key("from", edge.from);
    key("to", edge.dependency.on);
    key("kind", nameOf(edge.dependency.kind));
    key("object", Hex{edge.dependency.object.address()});
    key("class", edge.dependency.object.javaClass());
    key("timed", edge.dependency.timed);
    key("waits_at", edge.waitsAt);
    key("taken_at", edge.takenAt);
  }

  void members(const analysis::ContendedLock& contended) {
    members(contended.lock);
    key("waiters", contended.waiters);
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
    key("descriptor", location.method.descriptor());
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
    key("pc", Hex{frame.pc});
    key("locks", frame.locks);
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

  void writeThread(JavaThread thread) {
    const auto state = known(thread.state());
    JavaStack stack = thread.stack();
    stack.problems.insert(stack.problems.begin(), thread.problems().begin(),
                          thread.problems().end());
    writer_.StartObject();
    key("id", thread.id());
    key("name", thread.name());
    key("daemon", known(thread.isDaemon()));
    key("priority", known(thread.priority()));
    key("virtual", false);
    key("carrier", std::nullopt);
    key("os_tid", thread.osThreadId());
    key("jni_env", hex(known(thread.jniEnv())));
    key("object", hex(part(known(thread.object()), &JavaObject::address)));
    key("stack_sections", thread.stackSections());
    key("state", part(state, &ThreadState::bits));
    key("state_names", part(state, &ThreadState::names));
    key("blocking_object", thread.blocker().valueOr(std::nullopt));
    key("io", std::nullopt);
    key("synchronizers", diagnosis_.knowsAllSynchronizers
                             ? std::optional(diagnosis_.synchronizersOf(thread))
                             : std::nullopt);
    key("stack_end", nameOf(stack.end));
    key("frames", stack.frames);
    key("problems", stack.problems);
    writer_.EndObject();
  }

  const Diagnosis& diagnosis_;
  std::ostream& out_;
  rapidjson::StringBuffer buffer_;
  // ASCII output has every control character escaped, and survives any locale.
  rapidjson::Writer<rapidjson::StringBuffer, rapidjson::UTF8<>, rapidjson::ASCII<>> writer_{
      buffer_};
};

}  // namespace

void writeJson(const Report& report, std::ostream& out) {
  Document(report.diagnosis, out).write(report.threads);
}

}  // namespace jdump::report
