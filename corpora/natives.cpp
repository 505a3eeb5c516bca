// The native half of scenarios.Natives: JVMTI for the oracle, and JNI for the scenarios.
#include <jvmti.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <string>
#include <vector>

namespace {

JavaVM* javaVm = nullptr;

/// Made on first use, since a VM that has one runs virtual threads differently.
jvmtiEnv& jvmti() {
  static jvmtiEnv* const kEnv = [] {
    jvmtiEnv* env = nullptr;
    if (javaVm->GetEnv(reinterpret_cast<void**>(&env), JVMTI_VERSION_1_2) != JNI_OK) std::abort();
    jvmtiCapabilities possible{};
    env->GetPotentialCapabilities(&possible);
    jvmtiCapabilities wanted{};
    wanted.can_get_line_numbers = 1;
    wanted.can_suspend = 1;
    wanted.can_redefine_classes = possible.can_redefine_classes;
    if (env->AddCapabilities(&wanted) != JVMTI_ERROR_NONE) std::abort();
    return env;
  }();
  return *kEnv;
}

void check(JNIEnv* env, jvmtiError error) {
  if (error != JVMTI_ERROR_NONE) {
    env->FatalError(("JVMTI error " + std::to_string(error)).c_str());
  }
}

void release(void* allocation) { jvmti().Deallocate(static_cast<unsigned char*>(allocation)); }

std::string lineAt(const jvmtiFrameInfo& frame) {
  jint count = 0;
  jvmtiLineNumberEntry* table = nullptr;
  if (jvmti().GetLineNumberTable(frame.method, &count, &table) != JVMTI_ERROR_NONE) {
    return "null";
  }
  jvmtiLineNumberEntry best{-1, 0};
  for (const auto& entry : std::span(table, static_cast<size_t>(count))) {
    if (entry.start_location <= frame.location && entry.start_location > best.start_location) {
      best = entry;
    }
  }
  release(table);
  return best.start_location < 0 ? "null" : std::to_string(best.line_number);
}

std::vector<jobject> describe(JNIEnv* env, const jvmtiFrameInfo& frame) {
  jclass holder = nullptr;
  char* name = nullptr;
  char* descriptor = nullptr;
  check(env, jvmti().GetMethodDeclaringClass(frame.method, &holder));
  check(env, jvmti().GetMethodName(frame.method, &name, &descriptor, nullptr));
  jmethodID getName =
      env->GetMethodID(env->GetObjectClass(holder), "getName", "()Ljava/lang/String;");
  const std::string bci = frame.location < 0 ? "null" : std::to_string(frame.location);
  std::vector<jobject> parts{env->CallObjectMethod(holder, getName), env->NewStringUTF(name),
                             env->NewStringUTF(descriptor), env->NewStringUTF(bci.c_str()),
                             env->NewStringUTF(lineAt(frame).c_str())};
  release(name);
  release(descriptor);
  return parts;
}

void run(JNIEnv* env, jobject action) {
  env->CallVoidMethod(action, env->GetMethodID(env->GetObjectClass(action), "run", "()V"));
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): JNI fixes these names.
extern "C" {

JNIEXPORT jint JNI_OnLoad(JavaVM* vm, void* /*reserved*/) {
  javaVm = vm;
  return JNI_VERSION_1_8;
}

JNIEXPORT jint Java_scenarios_Natives_state(JNIEnv* env, jclass /*self*/, jthread thread) {
  jint state = 0;
  check(env, jvmti().GetThreadState(thread, &state));
  return state;
}

JNIEXPORT jobjectArray Java_scenarios_Natives_frames(JNIEnv* env, jclass /*self*/, jthread thread) {
  constexpr jint kMaxFrames = 4096;
  constexpr jint kParts = 5;
  std::vector<jvmtiFrameInfo> frames(kMaxFrames);
  jint count = 0;
  check(env, jvmti().GetStackTrace(thread, 0, kMaxFrames, frames.data(), &count));
  jobjectArray parts =
      env->NewObjectArray(count * kParts, env->FindClass("java/lang/String"), nullptr);
  jint next = 0;
  for (const auto& frame : std::span(frames).first(static_cast<size_t>(count))) {
    env->PushLocalFrame(2 * kParts);
    for (jobject part : describe(env, frame)) {
      env->SetObjectArrayElement(parts, next++, part);
    }
    env->PopLocalFrame(nullptr);
  }
  return parts;
}

JNIEXPORT void Java_scenarios_Natives_suspend(JNIEnv* env, jclass /*self*/, jthread thread) {
  check(env, jvmti().SuspendThread(thread));
}

JNIEXPORT void Java_scenarios_Natives_redefine(JNIEnv* env, jclass /*self*/, jclass target,
                                               jbyteArray classFile) {
  jbyte* bytes = env->GetByteArrayElements(classFile, nullptr);
  const jvmtiClassDefinition definition{target, env->GetArrayLength(classFile),
                                        reinterpret_cast<unsigned char*>(bytes)};
  check(env, jvmti().RedefineClasses(1, &definition));
  env->ReleaseByteArrayElements(classFile, bytes, JNI_ABORT);
}

JNIEXPORT jlong Java_scenarios_Natives_jniEnv(JNIEnv* env, jclass /*self*/) {
  return reinterpret_cast<std::intptr_t>(env);
}

JNIEXPORT jint Java_scenarios_Natives_osTid(JNIEnv* /*env*/, jclass /*self*/) { return gettid(); }

// In both VMs a local reference points to a word that holds the object's address.
JNIEXPORT jlong Java_scenarios_Natives_address(JNIEnv* /*env*/, jclass /*self*/, jobject object) {
  constexpr jlong kBelowColors = (jlong{1} << 42) - 1;
  return *reinterpret_cast<jlong*>(object) & kBelowColors;
}

JNIEXPORT void Java_scenarios_Natives_keep(JNIEnv* env, jclass /*self*/, jobject object) {
  env->NewGlobalRef(object);
}

JNIEXPORT void Java_scenarios_Natives_keepWeakly(JNIEnv* env, jclass /*self*/, jobject object) {
  env->NewWeakGlobalRef(object);
}

JNIEXPORT void Java_scenarios_Natives_mapShared(JNIEnv* /*env*/, jclass /*self*/, jlong bytes) {
  void* start = mmap(nullptr, static_cast<size_t>(bytes), PROT_READ | PROT_WRITE,
                     MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) std::abort();
  *static_cast<char*>(start) = 1;
}

JNIEXPORT jboolean Java_scenarios_Natives_takesOwnSignal(JNIEnv* /*env*/, jclass /*self*/) {
  static volatile std::sig_atomic_t wasTaken = 0;
  // Neither VM uses this one.
  const int number = SIGRTMIN + 7;
  static_cast<void>(std::signal(number, [](int /*number*/) { wasTaken = 1; }));
  wasTaken = 0;
  static_cast<void>(std::raise(number));
  return static_cast<jboolean>(wasTaken);
}

JNIEXPORT void Java_scenarios_Natives_stayInNative(JNIEnv* /*env*/, jclass /*self*/) {
  while (true) {
    pause();
  }
}

JNIEXPORT void Java_scenarios_Natives_callBack(JNIEnv* env, jclass /*self*/, jobject action) {
  run(env, action);
}

JNIEXPORT void Java_scenarios_Natives_enterMonitor(JNIEnv* env, jclass /*self*/, jobject lock) {
  env->MonitorEnter(lock);
}

JNIEXPORT void Java_scenarios_Natives_callBackLocked(JNIEnv* env, jobject /*self*/,
                                                     jobject action) {
  run(env, action);
}

JNIEXPORT void Java_scenarios_Natives_callBackClassLocked(JNIEnv* env, jclass /*self*/,
                                                          jobject action) {
  run(env, action);
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
