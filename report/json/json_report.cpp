#include <algorithm>
#include <array>

#include "analysis/findings/finding_kinds.h"
#include "analysis/threads/thread_listing.h"
#include "analysis/triage/incidents.h"
#include "report/formats.h"
#include "report/json/model_writer.h"
#include "report/text/explanation.h"
#include "report/text/verdict.h"
#include "report/wording/phrases.h"
#include "report/wording/reasons.h"

namespace jdump::report {
namespace {

using analysis::ContendedLock;
using analysis::Diagnosis;
using analysis::Edge;
using analysis::Finding;

class ReportDocument : public ModelWriter<ReportDocument> {
 public:
  ReportDocument(const Report& report, std::ostream& out)
      : ModelWriter(out), diagnosis_(report.diagnosis), detail_(report.detail) {}

 private:
  friend JsonWriter<ReportDocument>;
  using ModelWriter::members;
  using ModelWriter::value;

  void members(const Report& report) {
    key("schema", 1);
    key("source", diagnosis_.dump.format().id);
    key("time", diagnosis_.dump.time());
    key("marks", analysis::marksOf(diagnosis_));
    key("image", diagnosis_.dump.image());
    key("runtime", diagnosis_.runtime);
    if (const auto settings = report.settings()) key("settings", *settings);
    key("crash", diagnosis_.dump.crash());
    key("trigger", diagnosis_.dump.trigger());
    writeVerdict(diagnosis_.verdict, headlineOf(diagnosis_, TextStyler()));
    key("complete", !diagnosis_.isIncomplete());
    key("incomplete", diagnosis_.isIncomplete());
    key("running_tests", diagnosis_.tests.all);
    key("findings", diagnosis_.listedFindings());
    key("contended_locks", diagnosis_.contendedLocks);
    key("activity", diagnosis_.activity);
    key("health", diagnosis_.health);
    key("memory", diagnosis_.memory.use);
    objects("threads", report.threads, [&](JavaThread thread) { writeThread(thread); });
    key("database", diagnosis_.database);
    key("tasks",
        diagnosis_.tasks != nullptr ? std::span(diagnosis_.tasks->all) : std::span<const Task>());
    key("problems", diagnosis_.problems);
  }

  void members(const Settings& settings) {
    key("properties", settings.properties);
    key("environment", settings.environment);
    key("problems", settings.problems);
  }

  void members(const Setting& setting) {
    key("name", setting.name);
    key("value", setting.value);
  }

  void members(const Image& image) {
    key("arch", image.architecture());
    key("pid", image.processId());
    key("truncated", image.isTruncated());
    key("cpu_ms", image.cpuTime());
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
    writeSafepoint(diagnosis_.safepoint);
  }

  void writeSafepoint(const Result<std::optional<Safepoint>>& known) {
    if (!known) return key("safepoint", std::nullopt);
    const Safepoint safepoint = known->value_or(Safepoint());
    object("safepoint", [&] {
      key("state", std::string_view(!*known ? "none" : safepoint.reached ? "reached" : "reaching"));
      key("operation", safepoint.operation);
      key("not_stopped", safepoint.notStopped);
    });
  }

  void members(const Trigger& trigger) {
    key("event", trigger.event);
    key("exception", trigger.exception);
    key("message", trigger.message);
    key("thread", trigger.thread);
    key("signature", diagnosis_.exception() != nullptr
                         ? std::optional(diagnosis_.exception()->signature.text)
                         : std::nullopt);
  }

  void members(const Crash& crash) {
    const analysis::CrashSite& site = diagnosis_.crash->site;
    key("cause", nameOf(crash.cause));
    key("signal", crash.signal);
    key("code", crash.code);
    key("fault_address", hex(crash.faultAddress));
    key("sender", crash.sender);
    key("thread", diagnosis_.crashedThread());
    key("stack_overflow", site.isStackOverflow);
    key("message", crash.message);
    key("source", crash.source);
    key("compiling", crash.compiling);
    key("wanted_for", crash.wantedFor);
    key("wanted_bytes", crash.wantedBytes);
    key("detail", crash.detail);
    key("frame", diagnosis_.hasCrashed() ? site.blamedFrame() : std::nullopt);
    key("registers", Registers{crash.registers});
    const Finding* finding = diagnosis_.crashFinding();
    key("instruction", crash.evidence.instruction ? std::optional(crash.evidence.instruction->text)
                                                  : std::nullopt);
    key("summary", unlessEmpty(finding != nullptr ? textOf(finding->event()->gist) : ""));
    key("causes",
        finding != nullptr ? std::span(finding->causes) : std::span<const analysis::Cause>());
    key("next", unlessEmpty(finding != nullptr ? textOf(finding->next) : ""));
    key("test", diagnosis_.tests.blamed);
    key("signature", diagnosis_.crash->signature.text);
    writeEarlierSignatures(diagnosis_.crash->signature.earlier);
    key("signature_complete", diagnosis_.crash->signature.isComplete);
  }

  struct Registers {
    std::span<const Register> all;
  };

  void members(const Registers& registers) {
    for (const Register& each : registers.all) {
      value(each.name);
      value(Hex{each.value});
    }
  }

  void members(const analysis::AnyFrame& frame) {
    frame.java != nullptr ? members(*frame.java) : members(*frame.native);
  }

  void members(const Finding& finding) {
    const analysis::Explanation* explanation = finding.explanation();
    key("kind", finding.kind->name);
    key("threads", finding.threads);
    key("blocked", finding.blocked);
    key("edges", finding.edges);
    key("pools", finding.pools());
    key("places", explanation != nullptr ? std::span(explanation->places)
                                         : std::span<const analysis::ThreadsAtPlace>());
    writeOwnData(explanation != nullptr ? &explanation->data : nullptr);
    key("queued", finding.queued);
    key("stages", finding.stages);
    key("causes", finding.causes);
    key("next", unlessEmpty(textOf(finding.next)));
    key("course", nameOf(finding.course()));
    key("second_look", finding.secondLook);
    key("signature", finding.signature());
    writeEarlierSignatures(finding.earlierSignatures());
  }

  void members(const analysis::QueuedTasks& queued) {
    key("class", queued.type.name());
    key("count", queued.count);
  }

  void members(const PendingStage& stage) {
    key("call", stage.call);
    key("function", stage.function);
  }

  void members(const analysis::DatabaseWait& wait) {
    key("threads", wait.waiters.threads);
    key("peer", wait.socket.peer);
    key("open_transactions", wait.others);
  }

  void members(const analysis::DatabaseWait::Other& other) {
    key("local_port", std::uint64_t{other.transaction.localPort});
    key("thread", other.user ? std::optional(other.user->threads.front()) : std::nullopt);
  }

  void members(const analysis::Cause& cause) {
    key("what", textOf(cause.what));
    key("certain", cause.isCertain);
  }

  void members(const Task& task) {
    const Tasks& tasks = *diagnosis_.tasks;
    const auto idOf = [&](std::uint32_t index) { return Hex{tasks.all[index].address}; };
    key("kind", std::string_view("coroutine"));
    key("id", Hex{task.address});
    key("name", task.name);
    key("state", nameOf(task.state));
    key("parent", mapOptional(task.parent, idOf));
    key("dispatcher",
        task.dispatcher ? std::optional<std::string_view>(tasks.dispatchers[*task.dispatcher].name)
                        : std::nullopt);
    key("thread", task.thread);
    key("frames", tasks.stacks[task.stack]);
    if (task.state != Task::State::Suspended) return key("waiting", std::nullopt);
    std::vector<Hex> others;
    std::ranges::transform(task.waitsFor, std::back_inserter(others), idOf);
    object("waiting", [&] {
      key("for", nameOf(task.wait));
      key("object", task.awaited != 0 ? hex(task.awaited) : std::nullopt);
      key("tasks", others);
      key("timed", task.isTimed);
    });
  }

  void members(const analysis::SecondLook& later) {
    key("after_ms", later.after);
    key("finished_tasks", later.finishedTasks);
  }

  void writeEarlierSignatures(const analysis::EarlierSignatures& earlier) {
    key("signature_version", analysis::kSignatureVersion);
    for (std::size_t i = 0; i < earlier.size(); ++i) {
      key(analysis::keyOfEarlierSignature(i), earlier.at(i));
    }
  }

  /// In schema 1 every finding has these three keys, and they are null unless they are its kind's.
  void writeOwnData(const analysis::DataField* own) {
    constexpr std::array<std::string_view, 3> kAlwaysPresent{"pool", "waits_for", "gc"};
    for (const std::string_view name : kAlwaysPresent) {
      own != nullptr && own->key == name ? writeField(*own) : key(name, std::nullopt);
    }
    if (own != nullptr && std::ranges::count(kAlwaysPresent, own->key) == 0) writeField(*own);
  }

  void writeField(const analysis::DataField& field) {
    std::visit([&](const auto& content) { this->key(field.key, content); }, field.value);
  }

  struct Fields {
    const analysis::DataRecord& all;
  };

  void value(std::monostate /*unknown*/) { value(std::nullopt); }
  void value(const analysis::DataRecord& record) { value(Fields{record}); }
  void members(const Fields& fields) {
    for (const analysis::DataField& field : fields.all) {
      writeField(field);
    }
  }

  void members(const analysis::Activity& activity) {
    key("busy", activity.busy);
    key("idle", activity.idle);
    key("sleeping", activity.sleeping);
    key("system", activity.system);
  }

  void members(const analysis::ThreadsAtPlace& group) {
    key("at", group.place);
    key("threads", group.threads);
  }

  void members(const Health& health) {
    key("start_time", mapOptional(health.startTime, dateText));
    key("uptime_ms", health.uptime);
    key("heap", health.heap);
    key("old_generation", health.oldGeneration);
    key("metaspace", health.metaspace);
    key("direct_memory", health.directMemory);
    key("out_of_memory_errors", health.heapErrors + health.metaspaceErrors);
    key("collections", valueIfKnown(health.collections));
  }

  void members(const HeapUse& use) {
    key("used_bytes", use.usedBytes);
    key("max_bytes", use.maxBytes);
    key("current", use.isCurrent);
  }

  void members(const CollectionCount& collections) {
    key("name", collections.name);
    key("full", collections.isFull);
    key("steps", collections.countsSteps);
    key("count", collections.count);
    key("time_ms", collections.time);
    key("under_way", collections.currentStart.has_value());
  }

  void members(const SocketWait& wait) {
    key("operation", nameOf(wait.operation));
    key("peer", wait.peer);
    key("host", wait.host);
    key("local_port", std::optional<std::uint32_t>(wait.localPort));
    key("timeout_ms", wait.timeout);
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
    key("called_at", edge.calledAt);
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
    key("address", hex(mapOptional(local.object, &JavaObject::address)));
    key("value", local.value);
    key("truncated", local.truncated);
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

  void members(const StackFrame& frame) {
    const bool isKindKnown = frame.isKindKnown || frame.kind == FrameKind::NativeMethod;
    key("kind", isKindKnown ? nameOf(frame.kind) : "java");
    members(frame.location);
    key("hidden", frame.location.method.isHidden());
    key("trust", nameOf(frame.trust));
    key("tier", frame.isKindKnown ? nameOf(frame.tier) : "unknown");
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

  void writeWaiting(JavaThread thread, const JavaStack& stack,
                    const analysis::ThreadAction& action) {
    if (!action.isWaiting()) return key("waiting", std::nullopt);
    object("waiting", [&] {
      key("in", mapOptional(action.call, [](JavaMethod method) {
            return method.declaringClass().name() + "." + method.name();
          }));
      key("for", awaitedBy(action));
      key("since_ms", thread.sinceLastRun());
      if (diagnosis_.options.secrets) key("detail", thread.waitSecret(stack));
    });
  }

  /// Anywhere else, a thread is written as its id.
  void writeThread(JavaThread thread) {
    const auto state = valueIfKnown(thread.state());
    // Unlike text, JSON names the function that wants a mutex in its finding, and not among the
    // frames.
    const bool isMixed =
        detail_.nativeFrames || thread.isNative() || thread == diagnosis_.crashedThread();
    const analysis::ThreadListing listing(thread,
                                          {.locals = detail_.locals, .nativeFrames = isMixed});
    const JavaStack& stack = listing.stack;
    std::vector<Problem> problems(thread.problems().begin(), thread.problems().end());
    problems.insert(problems.end(), stack.problems.begin(), stack.problems.end());
    key("id", thread.id());
    key("name", thread.name());
    key("daemon", valueIfKnown(thread.isDaemon()));
    key("priority", valueIfKnown(thread.priority()));
    key("native", thread.isNative());
    key("virtual", thread.isVirtual());
    key("carrier", thread.carrier());
    key("carries", thread.mountedThread());
    key("pinned", thread.pinning());
    key("os_tid", thread.osThreadId());
    key("jni_env", hex(valueIfKnown(thread.jniEnv())));
    key("object", hex(mapOptional(valueIfKnown(thread.object()), &JavaObject::address)));
    key("stack_sections", thread.stackSections());
    key("state", mapOptional(state, &ThreadState::bits));
    key("state_names", mapOptional(state, &ThreadState::names));
    key("blocking_object", thread.blocker().valueOr(std::nullopt));
    key("waits_for", thread.briefDependencies());
    if (const auto crowd = thread.readerCrowd(); !crowd.empty())
      key("waits_for_omitted", std::uint64_t{crowd.size() - 1});
    key("waits_for_pool", thread.poolWait());
    key("in_signal_handler", thread.isBlockedInSignalHandler());
    const analysis::ThreadAction action = listing.action();
    key("io", action.socket ? listing.socketWait() : std::nullopt);
    writeWaiting(thread, stack, action);
    key("cpu_ms", thread.cpuTime());
    key("synchronizers", diagnosis_.synchronizers.isComplete
                             ? std::optional(diagnosis_.synchronizers.of(thread))
                             : std::nullopt);
    const ImageThread* native = isMixed ? thread.imageThread().valueOr(nullptr) : nullptr;
    key("registers",
        native != nullptr ? std::optional(Registers{native->registers}) : std::nullopt);
    key("stack_end", nameOf(stack.end));
    key("frames", analysis::interleavedFrames(stack));
    key("problems", problems);
  }

  const Diagnosis& diagnosis_;
  StackDetail detail_;
};

void writeJson(const Report& report, std::ostream& out) {
  ReportDocument(report, out).write(report);
}

}  // namespace

ReportFormat jsonFormat() {
  return {.name = "json",
          .write = writeJson,
          .showsVerdict = true,
          .showsLocals = true,
          .isForTerminal = false};
}

}  // namespace jdump::report
