// The native half of scenarios.Misuses: crashes whose causes a dump can show.
#include <jni.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <thread>

// NOLINTBEGIN(cppcoreguidelines-no-malloc,cppcoreguidelines-owning-memory,performance-no-int-to-ptr,readability-identifier-naming,clang-analyzer-unix.Malloc)
namespace {

// Volatile, so that the compiler neither sees the bugs nor makes tail calls.
volatile std::int64_t sink = 0;
void* volatile kept = nullptr;
volatile std::size_t tooMuch = 200;

}  // namespace

extern "C" {

JNIEXPORT jlong Java_scenarios_Misuses_allocate(JNIEnv* /*env*/, jclass /*self*/, jint size) {
  return reinterpret_cast<jlong>(std::calloc(1, static_cast<std::size_t>(size)));
}

JNIEXPORT void Java_scenarios_Misuses_free(JNIEnv* /*env*/, jclass /*self*/, jlong block) {
  std::free(reinterpret_cast<void*>(block));
  sink = 1;
}

/// Follows the pointer that lies at that offset of the block, or with no block reads at the offset.
JNIEXPORT void Java_scenarios_Misuses_read(JNIEnv* /*env*/, jclass /*self*/, jlong block,
                                           jlong offset) {
  const jlong address = block != 0 ? *reinterpret_cast<jlong*>(block + offset) : offset;
  sink = *reinterpret_cast<std::int64_t*>(address);
}

JNIEXPORT void Java_scenarios_Misuses_write(JNIEnv* env, jclass /*self*/, jobject buffer,
                                            jint offset) {
  static_cast<volatile char*>(env->GetDirectBufferAddress(buffer))[offset] = 1;
}

JNIEXPORT jlong Java_scenarios_Misuses_mapPageBeforeGap(JNIEnv* /*env*/, jclass /*self*/) {
  const auto page = static_cast<std::size_t>(getpagesize());
  auto* pages =
      static_cast<char*>(mmap(nullptr, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(pages + page, page, PROT_READ | PROT_WRITE);
  return reinterpret_cast<jlong>(pages + 2 * page);
}

JNIEXPORT void Java_scenarios_Misuses_overrun(JNIEnv* /*env*/, jclass /*self*/) {
  constexpr std::size_t kSize = 5000;
  kept = std::malloc(kSize);
  std::memset(kept, 'x', kSize + tooMuch);
  std::free(kept);
  sink = 1;
}

JNIEXPORT void Java_scenarios_Misuses_passNull(JNIEnv* env, jclass self) {
  env->CallStaticVoidMethod(self, env->GetStaticMethodID(self, "missing", "()V"));
  sink = 1;
}

JNIEXPORT void Java_scenarios_Misuses_shareEnv(JNIEnv* env, jclass /*self*/) {
  std::thread([env] { sink = env->FindClass("java/util/BitSet") != nullptr ? 1 : 0; }).join();
}

JNIEXPORT void Java_scenarios_Misuses_useFirstEnv(JNIEnv* env, jclass /*self*/) {
  static JNIEnv* const first = env;
  first->DeleteGlobalRef(nullptr);
  sink = 1;
}

JNIEXPORT void Java_scenarios_Misuses_goOnAfterThrow(JNIEnv* env, jclass self) {
  env->ThrowNew(env->FindClass("java/lang/IllegalStateException"), "no result");
  Java_scenarios_Misuses_read(env, self, sink, 8);
}

JNIEXPORT void Java_scenarios_Misuses_throwInCpp(JNIEnv* /*env*/, jclass /*self*/) {
  throw std::runtime_error("uncaught");
}

JNIEXPORT void Java_scenarios_Misuses_takeSignal(JNIEnv* /*env*/, jclass /*self*/) {
  static_cast<void>(std::signal(SIGSEGV, SIG_DFL));
}

#ifdef __x86_64__
/// Only some of AMD's processors from before 2017 have XOP.
JNIEXPORT void Java_scenarios_Misuses_useExtension(JNIEnv* /*env*/, jclass /*self*/) {
  asm volatile("vprotd $1, %xmm0, %xmm0");
}

JNIEXPORT void Java_scenarios_Misuses_loadVector(JNIEnv* /*env*/, jclass /*self*/, jlong address) {
  asm volatile("movaps (%0), %%xmm0" : : "r"(address) : "xmm0");
}
#endif

}  // extern "C"
// NOLINTEND(cppcoreguidelines-no-malloc,cppcoreguidelines-owning-memory,performance-no-int-to-ptr,readability-identifier-naming,clang-analyzer-unix.Malloc)
