// Native memory, the C library and JNI, as the program has misused them.
#include <fmt/format.h>

#include "analysis/crash/crash_scene.h"
#include "analysis/threads/native_frames.h"
#include "util/class_names.h"
#include "util/text.h"

namespace jdump::analysis {
namespace {

using util::LibraryOwner;

bool says(const Crash& crash, std::string_view words) {
  return crash.message && crash.message->find(words) != std::string::npos;
}

CrashReason explainBounds(const CrashScene& scene, const NativeHandle& handle,
                          const std::string& field) {
  constexpr std::uint64_t kJustPast = 64 << 10;
  const std::uint64_t offset = scene.evidence.place->address - handle.value;
  if (offset < *handle.length)
    return {{},
            {{{"the address is ", Size{offset}, " into the ", Size{*handle.length}, " at " + field},
              true}}};
  const auto distance = static_cast<std::int64_t>(offset);
  return {{fmt::format("an access {} of the memory at {}",
                       distance < 0 ? "before the start" : "past the end", field)},
          {{{fmt::format("its offset is {}, and that memory has ", distance),
             Count{*handle.length, "byte"}},
            offset - *handle.length < kJustPast}},
          {"Check how the offset and the length for that memory are worked out."}};
}

/// HotSpot's have a prefix. OpenJ9's have JNI's own names, but for the first letter.
bool isInterfaceFunction(std::string_view name) {
  return util::startsWithAny(name, {"jni", "checked_jni_", "jvmti", "get", "set", "call", "new",
                                    "find", "release", "delete"});
}

/// Whether one of the newest frames, which are the C library's, is part of malloc() or free().
bool faultsInMalloc(const CrashScene& scene) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"malloc", "calloc", "realloc", "free", "cfree", "_int_malloc", "_int_free",
       "malloc_consolidate", "__libc_malloc", "__libc_calloc", "__libc_free"});
  for (const NativeFrame& frame : scene.frames) {
    if (!isInSystemLibrary(frame)) break;
    if (std::ranges::count(kNames, frame.location.function.value_or("")) != 0) return true;
  }
  return false;
}

/// The function of JNI or JVMTI that the program has called. Null if there is no such call.
const NativeFrame* findCallOfVm(const CrashScene& scene) {
  // The launcher of a program that embeds the VM is below all that the VM does.
  if (scene.ownerOfFault() != LibraryOwner::Vm ||
      scene.find({"JNI_CreateJavaVM", "jni_DestroyJavaVM", "jni_Attach", "jni_Detach",
                  "AsyncGetCallTrace"}) != nullptr)
    return nullptr;
  const NativeFrame* caller = scene.newestOf(LibraryOwner::Program);
  // A log's frames end where one has no frame pointer.
  if (caller == nullptr) {
    const NativeFrame* function = scene.find({"jni_"});
    return function != nullptr && scene.newestOf(LibraryOwner::Jdk) == nullptr ? function : nullptr;
  }
  const NativeFrame* called = caller;
  while (called != scene.frames.data() && (called == caller || called->location.isInlined)) {
    --called;
  }
  // An agent may wrap the start of each of the VM's own threads.
  const bool isOnJavaThread = scene.crash.thread && !scene.crash.thread->isNative();
  const std::string name = called->location.function.value_or("");
  const bool isCall = name.empty() ? isOnJavaThread : isInterfaceFunction(name);
  return isCall && util::ownerOfLibrary(called->module.value_or("")) == LibraryOwner::Vm ? called
                                                                                         : nullptr;
}

}  // namespace

CrashReason explainHandle(const CrashScene& scene) {
  using State = NativeHandle::State;
  if (!scene.evidence.handle) return {};
  const NativeHandle& handle = *scene.evidence.handle;
  const std::string type = util::shortClassName(handle.className);
  const std::string field = type + "." + handle.field;
  const bool isGone = handle.state == State::Freed || handle.state == State::Unmapped;
  if (handle.value == 0 && handle.closedBy.empty())
    return {{},
            {{{field + " is 0, as it is before that object is opened and after it is closed"}}}};
  if (!handle.closedBy.empty())
    return {
        {"a " + type + " was used after it was closed"},
        {{{fmt::format("the thread has a {} that is closed: {}", type, handle.closedBy)}, true}},
        {"Stop every use of it before it is closed, or have each use check under the same lock."}};
  if (isGone)
    return {{fmt::format("the memory of a {} was used after it was freed", type)},
            {{{fmt::format("{} is {:#x}, which is {}", field, handle.value,
                           handle.state == State::Freed ? "a free block of malloc" : "not mapped")},
              handle.hasFaultAddress}},
            {"Find what frees or moves that memory, such as close(), a cleaner or a copy of the "
             "object, and keep it from doing so while it is in use."}};
  if (!scene.evidence.place) return {};
  if (handle.length) return explainBounds(scene, handle, field);
  return {{},
          {{{fmt::format("the address is {} bytes past {}",
                         scene.evidence.place->address - handle.value, field)},
            true}}};
}

CrashReason explainMalloc(const CrashScene& scene) {
  const Crash& crash = scene.crash;
  const auto& block = scene.evidence.block;
  const bool isInMalloc = crash.cause == Crash::Cause::Abort
                              ? says(crash, "alloc") || says(crash, "free") ||
                                    says(crash, "corrupted") || says(crash, "munmap_chunk")
                              : faultsInMalloc(scene);
  if (!block && (!isInMalloc || (says(crash, "Assertion") && !says(crash, "malloc.c")))) return {};
  const std::string user =
      block && !block->usedIn.empty() ? ", which " + block->usedIn + " has," : "";
  if (block && block->kind == DamagedBlock::Kind::Overrun) {
    const std::string suspects = user.empty() ? scene.suspects() : "";
    return {{"something likely wrote past the end of a block of ", Count{block->size, "byte"}},
            {{{fmt::format("malloc's header after the block at {:#x}{} has been overwritten{}",
                           block->address, user, block->isText ? " with text" : "")},
              true}},
            {"Check the size that is allocated against what is written" +
             (suspects.empty() ? "" : ", in " + suspects) +
             ". AddressSanitizer would stop at the write."}};
  }
  if (block || says(crash, "double free detected")) {
    CrashReason reason{{"a block was freed twice"},
                       {},
                       {"Let one owner free it, once, and clear the pointer then."}};
    if (block)
      reason.causes = {{{"the block of ", Count{block->size, "byte"},
                         fmt::format(" at {:#x}{} is free already", block->address, user)},
                        true}};
    return reason;
  }
  if (says(crash, "invalid pointer"))
    return {
        {"free() was given an address that malloc did not give out"},
        {},
        {"Look for a pointer that was moved, or that comes from JNI or from another allocator."}};
  const std::string suspects = scene.suspects();
  return {{"malloc's own records are damaged"},
          {{{"native code wrote outside a block, or into a freed one, or freed one twice, perhaps "
             "long before" +
             (suspects.empty() ? "" : "; the program's is in " + suspects)}}},
          {"Run with LD_PRELOAD=libc_malloc_debug.so.0 and MALLOC_CHECK_=3, or with "
           "AddressSanitizer."}};
}

CrashReason explainAbort(const CrashScene& scene) {
  const NativeFrame* own = scene.newestOf(LibraryOwner::Program);
  const std::string where = own != nullptr ? functionAndLibrary(*own) : "native code";
  if (scene.find({"__stack_chk_fail"}) != nullptr || says(scene.crash, "stack smashing") ||
      says(scene.crash, "buffer overflow"))
    return {{where + " wrote past the end of a buffer"},
            {},
            {"Check the length of what that function copies against the size of its buffer."}};
  if (scene.find({"__cxa_pure_virtual"}) != nullptr)
    return {{where + " called a method of a C++ object that was being destroyed"}};
  if (scene.find({"__cxa_throw", "__cxa_rethrow"}) != nullptr ||
      scene.crash.signal == "EXCEPTION_UNCAUGHT_CXX_EXCEPTION")
    return {{"nothing caught a C++ exception from " + where},
            {},
            {"Catch it before it leaves native code, and throw a Java exception in its place."}};
  if (scene.find({"std::terminate"}) != nullptr)
    return {{where + " called std::terminate"},
            {{{"a std::thread was destroyed without a join, or an exception left a noexcept "
               "function"}}}};
  return {};
}

CrashReason explainJni(const CrashScene& scene) {
  const NativeFrame* called = findCallOfVm(scene);
  const NativeFrame* caller = scene.newestOf(LibraryOwner::Program);
  const CrashEvidence& evidence = scene.evidence;
  const bool isAttached = scene.crash.thread && !scene.crash.thread->isNative();
  if (called == nullptr) return {};
  std::string function = called->location.function.value_or("");
  function.erase(std::min(function.find('('), function.size()));
  const bool isNamed = util::startsWithAny(function, {"jni_", "checked_jni_", "jvmti_"});
  const std::string call = (caller != nullptr ? functionAndLibrary(*caller) : "native code") +
                           " called " +
                           (isNamed ? function.substr(function.rfind('_') + 1) : "the VM");
  const Sentence attach{
      "Keep the JavaVM, not the JNIEnv, and call AttachCurrentThread on each native thread."};
  if (!isAttached && !function.starts_with("jvmti"))
    return {{call + " with the JNIEnv of another thread"},
            {{{"this thread is not attached to the VM"}, true}},
            attach};
  if (!evidence.ownerOfEnv.empty())
    return {{call + ", likely with the JNIEnv of another thread"},
            {{{"its frame has the JNIEnv of \"" + evidence.ownerOfEnv + '"'}, true}},
            attach};
  if (scene.crash.cause != Crash::Cause::Fault) return {};
  const bool isNull = evidence.place && evidence.place->kind == FaultPlace::Kind::Null;
  // HotSpot takes null for the thread of such a JNIEnv. Few objects have fields that far in.
  constexpr Address kFarField = 512;
  if (isNull && evidence.place->address >= kFarField && evidence.exception.empty())
    return {{call + ", likely with the JNIEnv of a thread that has ended"}, {}, attach};
  CrashReason reason{{call + ", likely with a bad argument"}};
  if (!evidence.exception.empty()) {
    reason.causes = {{{"it went on after a " + evidence.exception +
                       ", with the null that the failed call gave"}}};
    reason.next = {
        "Check for an exception after each JNI call. -Xcheck:jni names the one that failed."};
    return reason;
  }
  reason.causes = {{{isNull ? "a reference or an ID is null, or is a local reference that was kept "
                              "after its native method had returned"
                            : "a reference was deleted or is of the wrong kind, or a local one was "
                              "kept after its native method had returned"}}};
  reason.next = {
      "Run with -Xcheck:jni, which names the argument. Keep a reference only by NewGlobalRef."};
  return reason;
}

}  // namespace jdump::analysis
