// Whose fault a crash is, and what else was going on.
#include <fmt/format.h>

#include "analysis/crash/crash_scene.h"
#include "analysis/threads/native_frames.h"
#include "model/backend.h"
#include "util/text.h"

namespace jdump::analysis {
namespace {

using util::LibraryOwner;

constexpr std::string_view kVerifyHeap =
    "Run with -Xcheck:jni -XX:+UnlockDiagnosticVMOptions -XX:+VerifyBeforeGC, on the latest update "
    "of the JDK.";

bool isAgent(const CrashScene& scene, const std::string& library) {
  const std::string stem = library.substr(3 * static_cast<std::size_t>(library.starts_with("lib")));
  const auto names = [&](const std::string& option) {
    return util::startsWithAny(option, {"-agentpath:", "-agentlib:"}) &&
           option.find(stem.substr(0, stem.find('.'))) != std::string::npos;
  };
  return scene.find({"AsyncGetCallTrace"}) != nullptr ||
         (scene.observed.runtime &&
          std::ranges::any_of(scene.observed.runtime->description().options, names));
}

std::string flagToExclude(const CrashScene& scene, std::string method) {
  const bool isOpenJ9 =
      scene.observed.runtime && scene.observed.runtime->description().vm == "openj9";
  const std::size_t dot = std::min(method.rfind('.'), method.size());
  if (!isOpenJ9) return "-XX:CompileCommand=exclude," + method.replace(dot, 1, "::");
  std::replace(method.begin(), method.begin() + static_cast<std::ptrdiff_t>(dot), '.', '/');
  return "-Xjit:exclude={" + method + "*}";
}

std::string whoCouldHave(const CrashScene& scene) {
  const std::string suspects = scene.suspects();
  return (suspects.empty() ? "" : "by " + suspects + ", ") +
         "by code that uses Unsafe, or by a bug in the VM";
}

CrashReason blameLibrary(const CrashScene& scene, const NativeFrame& frame) {
  const std::string library = moduleName(frame).value_or("");
  if (isAgent(scene, library))
    return {{},
            {{{"the fault is that of the agent " + library},
              scene.ownerOfFault() == LibraryOwner::Program}},
            {"Run without that agent, or with a later release of it."}};
  Sentence next{"Look at " + functionAndLibrary(frame)};
  if (const auto call = scene.programsCall())
    append(next, {", and at what ", *call, " passes to it"});
  append(next, {". If that library is not yours, report this to its makers."});
  if (scene.evidence.exception.empty()) return {{}, {}, std::move(next)};
  return {{},
          {{{"native code went on after a " + scene.evidence.exception +
             " was thrown, with what the failed call left"}}},
          std::move(next)};
}

CrashReason blameRawAccess(const CrashScene& scene) {
  const auto call = scene.programsCall();
  Sentence cause{"the VM does not check an address that comes from Unsafe or a direct buffer"};
  if (call) append(cause, {", and this one came from ", *call});
  constexpr Address kFirstElement = 16;
  if (scene.evidence.place && scene.evidence.place->address == kFirstElement)
    return {{},
            {{std::move(cause), true},
             {{"the offset of an array's first element was taken for an address"}}},
            {"Look there for an array that is null, or a buffer that is not direct."}};
  return {{},
          {{std::move(cause), true}},
          {"Look there for memory that was freed, or for an offset that is out of bounds."}};
}

CrashReason blameVm(const CrashScene& scene) {
  const std::string thread = scene.crash.thread ? scene.crash.thread->name() : "";
  const bool isCollector =
      util::startsWithAny(thread, {"GC ", "GCTask", "G1 ", "ZWorker", "Shenandoah", "ConcurrentGC",
                                   "Gang worker"}) ||
      (thread.starts_with("VM") &&
       scene.find({"VM_Gen", "VM_G1", "VM_Parallel", "VM_Serial"}) != nullptr);
  const bool isFault = scene.crash.cause == Crash::Cause::Fault;
  if (isFault && isCollector)
    return {{"the collector met a damaged reference"},
            {{{"the heap was damaged earlier: " + whoCouldHave(scene)}}},
            {std::string(kVerifyHeap)}};
  if (isFault && !scene.site.stack.frames.empty())
    return {{},
            {{{"the VM was given an object that was damaged earlier: " + whoCouldHave(scene)}}},
            {std::string(kVerifyHeap)}};
  return {{},
          {},
          {"The failure is in the VM's own code. Try the latest update of the JDK, and else "
           "report it to the JDK's makers."}};
}

bool isCalledThroughJni(const JavaStack& stack) {
  return std::ranges::any_of(stack.nativeFrames, [](const NativeFrame& frame) {
    return frame.position == 1 &&
           util::startsWithAny(frame.location.function.value_or(""), {"jni_Call", "jni_NewObject"});
  });
}

CrashReason blameJavaCode(const CrashScene& scene) {
  const StackFrame& frame = scene.site.stack.frames.front();
  const JavaMethod method = frame.location.method;
  if (frame.kind == FrameKind::NativeMethod) return {};
  if (isCalledThroughJni(scene.site.stack))
    return {{},
            {{{"native code called ", method,
               " through JNI, with a reference that is stale or of the wrong class"}}},
            {"Run with -Xcheck:jni, and look at the references that the native caller keeps."}};
  // Only compiled code has Unsafe's accesses in itself.
  const bool isCompiled = frame.kind != FrameKind::Interpreted;
  const bool mayUseUnsafe =
      isCompiled && !scene.isSignal("SIGILL", "EXCEPTION_ILLEGAL_INSTRUCTION");
  const std::string suspects = scene.suspects();
  const std::string cause =
      std::string("Java code cannot fault by itself: ") +
      (mayUseUnsafe ? "it used Unsafe or a freed direct buffer, "
                    : "its memory was damaged earlier, ") +
      (suspects.empty() ? ""
                        : (mayUseUnsafe ? "or " + suspects + " damaged the heap, "
                                        : "perhaps by " + suspects + ", ")) +
      "or the VM has a bug";
  if (!isCompiled) return {{}, {{{cause}}}, {std::string(kVerifyHeap)}};
  return {{},
          {{{cause}}},
          {std::string(mayUseUnsafe ? "Look for Unsafe in what that method calls. " : "") +
           "To rule the compiler out, run with " +
           flagToExclude(scene, method.declaringClass().name() + "." + method.name())}};
}

bool usesRawMemory(const CrashScene& scene) {
  const auto& frames = scene.site.stack.frames;
  return scene.find({"Unsafe_", "unsafe_arraycopy", "unsafe_setmemory"}) != nullptr ||
         (!frames.empty() && hasTrait(frames.front().location.method, Trait::UsesRawMemory));
}

bool isEndingVm(JavaThread thread) {
  return std::ranges::any_of(thread.stack().frames, [](const StackFrame& frame) {
    return hasTrait(frame.location.method, Trait::EndsVm);
  });
}

}  // namespace

// The VM lets its code fault on purpose, as for a null check, and goes on from its handler.
CrashReason explainLostHandler(const CrashScene& scene) {
  const auto& all = scene.site.stack.nativeFrames;
  const auto handling = std::span(all).first(std::min(all.size(), scene.site.interruptedFrame));
  const auto isOfVm = [](const NativeFrame& frame) {
    return util::ownerOfLibrary(frame.module.value_or("")) == LibraryOwner::Vm ||
           frame.callerUnknown;
  };
  if (!scene.observed.dump.format().hasMemory || scene.crash.cause != Crash::Cause::Fault ||
      scene.site.stack.frames.empty() || !scene.frames.empty() ||
      std::ranges::any_of(handling, isOfVm) ||
      scene.site.stack.frames.front().kind == FrameKind::NativeMethod)
    return {};
  const std::string suspects = scene.suspects();
  return {
      {"the VM's own handler for that signal has been replaced"},
      {{{"the fault is in Java code, where the VM expects some and goes on, but its handler did "
         "not run"},
        true},
       {{(suspects.empty() ? "a native library" : suspects) + " has set a handler of its own"}}},
      {"Have that library leave the signal alone, or preload the JDK's libjsig.so to chain them."}};
}

CrashReason explainOwner(const CrashScene& scene) {
  const Crash& crash = scene.crash;
  if (crash.cause == Crash::Cause::OutOfMemory || crash.cause == Crash::Cause::Unknown) return {};
  const std::optional<LibraryOwner> owner = scene.ownerOfFault();
  if (crash.compiling)
    return {{},
            {{{"the JIT compiler failed on " + *crash.compiling}, true}},
            {"Use the latest update of the JDK. Until then, run with " +
             flagToExclude(scene, *crash.compiling)}};
  if (const NativeFrame* driver = scene.newestOf(LibraryOwner::Driver);
      owner == LibraryOwner::Driver)
    return {{},
            {{{"the fault is in the graphics driver " + moduleName(*driver).value_or("")}, true}},
            {"Update the driver. If that does not help, check what the program passes to it."}};
  const NativeFrame* own = scene.newestOf(LibraryOwner::Program);
  // An agent may wrap the start of each of the VM's own threads.
  const NativeFrame* start = scene.find({"thread_native_entry", "java_start"});
  if (own != nullptr && (start == nullptr || own < start)) return blameLibrary(scene, *own);
  if (crash.cause == Crash::Cause::Fault && usesRawMemory(scene)) return blameRawAccess(scene);
  if (owner == LibraryOwner::Vm) return blameVm(scene);
  const bool isInJava =
      !owner && !scene.site.stack.frames.empty() &&
      (scene.frames.empty() || scene.frames.front().kind == NativeFrame::Kind::Stub);
  if (isInJava && crash.cause == Crash::Cause::Fault) return blameJavaCode(scene);
  const auto call = scene.programsCall();
  return call ? CrashReason{{}, {}, {"Look at what ", *call, " passes to native code."}}
              : CrashReason();
}

CrashReason explainOtherThreads(const CrashScene& scene) {
  constexpr std::size_t kMostThreads = 2000;
  const auto& frames = scene.site.stack.frames;
  if (scene.crash.cause != Crash::Cause::Fault && scene.crash.cause != Crash::Cause::Abort)
    return {};
  bool isExiting =
      scene.evidence.isVmExiting || scene.find({"exit", "__run_exit_handlers"}) != nullptr;
  std::vector<JavaThread> beside;
  const bool isInOwnMethod = !frames.empty() && frames.front().kind == FrameKind::NativeMethod &&
                             !hasTrait(frames.front().location.method, Trait::OfJdk);
  const auto threads = scene.observed.dump.format().hasAllStacks ? scene.observed.threads
                                                                 : std::span<const JavaThread>();
  for (const JavaThread thread : threads.first(std::min(threads.size(), kMostThreads))) {
    if (thread.isVirtual() || thread == scene.crash.thread) continue;
    isExiting = isExiting || isEndingVm(thread);
    const JavaStack stack = isInOwnMethod ? thread.stack({.mostFrames = 1}) : JavaStack();
    if (!stack.frames.empty() && stack.frames.front().kind == FrameKind::NativeMethod &&
        stack.frames.front().location.method.declaringClass() ==
            frames.front().location.method.declaringClass())
      beside.push_back(thread);
  }
  if (isExiting)
    return {{},
            {{{"the VM was shutting down, and so freeing what its threads may still use"}}},
            {"Stop the threads that use native code before the program exits."}};
  if (beside.empty()) return {};
  return {
      {},
      {{{"it is a race with ", beside, ", in a native method of the same class at that moment"}}}};
}

}  // namespace jdump::analysis
