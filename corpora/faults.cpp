// The native half of scenarios.Faults: bugs as JNI libraries have them. It is built as they are,
// optimised and without frame pointers.
#include <jni.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <thread>

namespace {

// Volatile, so that the compiler neither sees the bugs nor makes tail calls.
volatile int sink = 0;
int* volatile badPointer = reinterpret_cast<int*>(8);  // NOLINT(performance-no-int-to-ptr)
void (*volatile badFunction)() =
    reinterpret_cast<void (*)()>(16);  // NOLINT(performance-no-int-to-ptr)

std::array<std::timed_mutex, 8> mutexes;
std::mutex profilerLock;

}  // namespace

namespace codec {

[[gnu::always_inline]] inline void storeByte(int value) { *badPointer = value; }

[[gnu::noinline]] static void decodeBlock(int value) {
  storeByte(value);
  sink = 1;
}

[[gnu::noinline]] static void encodeBlock() { sink = *badPointer; }

[[gnu::noinline]] static void checkHeader() {
  if (sink == 0) std::abort();
}

[[gnu::noinline]] static void transformBlock() {
#ifdef __aarch64__
  asm volatile("udf #0");
#else
  asm volatile("ud2");
#endif
  sink = 1;
}

[[gnu::noinline]] static void scaleBlock(int size) { sink = size / sink; }

[[gnu::noinline]] static void checkChecksum() { sink = std::raise(SIGBUS); }

[[gnu::noinline]] static int parseNested(int depth) {
  std::array<volatile char, 200> scratch{};
  scratch.at(static_cast<std::size_t>(sink)) = 1;
  return depth < 0 ? 0 : parseNested(depth + 1) + scratch[1];
}

[[gnu::noinline]] static void takeSample(int /*signal*/) {
  const std::lock_guard guard(profilerLock);
}

}  // namespace codec

// NOLINTBEGIN(readability-identifier-naming): JNI fixes these names.
extern "C" {

JNIEXPORT void Java_scenarios_Faults_decode(JNIEnv* /*env*/, jclass /*self*/) {
  codec::decodeBlock(sink);
  sink = 2;
}

JNIEXPORT void Java_scenarios_Faults_encode(JNIEnv* /*env*/, jclass /*self*/) {
  codec::encodeBlock();
  sink = 2;
}

JNIEXPORT void Java_scenarios_Faults_transform(JNIEnv* /*env*/, jclass /*self*/) {
  codec::transformBlock();
  sink = 2;
}

JNIEXPORT void Java_scenarios_Faults_scale(JNIEnv* /*env*/, jclass /*self*/) {
  codec::scaleBlock(sink + 8);
  sink = 2;
}

JNIEXPORT void Java_scenarios_Faults_verify(JNIEnv* /*env*/, jclass /*self*/) {
  codec::checkChecksum();
  sink = 2;
}

JNIEXPORT void Java_scenarios_Faults_validate(JNIEnv* /*env*/, jclass /*self*/) {
  codec::checkHeader();
  sink = 2;
}

JNIEXPORT void Java_scenarios_Faults_validateInChild(JNIEnv* /*env*/, jclass /*self*/) {
  const pid_t child = fork();
  if (child == 0) codec::checkHeader();
  waitpid(child, nullptr, 0);
}

JNIEXPORT void Java_scenarios_Faults_release(JNIEnv* /*env*/, jclass /*self*/) {
  void* volatile buffer = std::malloc(1);
  std::free(buffer);
  std::free(buffer);
  sink = 2;
}

JNIEXPORT void Java_scenarios_Faults_dispatch(JNIEnv* /*env*/, jclass /*self*/) {
  badFunction();
  sink = 2;
}

JNIEXPORT void Java_scenarios_Faults_parse(JNIEnv* /*env*/, jclass /*self*/) {
  sink = codec::parseNested(0);
}

JNIEXPORT void Java_scenarios_Faults_decodeOnNativeThread(JNIEnv* /*env*/, jclass /*self*/) {
  std::thread([] { codec::decodeBlock(sink); }).join();
}

JNIEXPORT void Java_scenarios_Faults_lock(JNIEnv* /*env*/, jclass /*self*/, jint index) {
  mutexes.at(static_cast<std::size_t>(index)).lock();
  sink = 0;
}

JNIEXPORT void Java_scenarios_Faults_lockPatiently(JNIEnv* /*env*/, jclass /*self*/, jint index) {
  sink = mutexes.at(static_cast<std::size_t>(index)).try_lock_for(std::chrono::hours(1)) ? 0 : 1;
}

/// Returns once a thread that is not Java's holds the first and is about to want the second.
JNIEXPORT void Java_scenarios_Faults_lockOnNativeThread(JNIEnv* /*env*/, jclass /*self*/,
                                                        jint first, jint second) {
  std::timed_mutex& held = mutexes.at(static_cast<std::size_t>(first));
  std::thread([&held, second] {
    const std::lock_guard outer(held);
    const std::lock_guard inner(mutexes.at(static_cast<std::size_t>(second)));
  }).detach();
  while (held.try_lock()) {
    held.unlock();
    std::this_thread::yield();
  }
}

JNIEXPORT void Java_scenarios_Faults_beProfiled(JNIEnv* /*env*/, jclass /*self*/) {
  static_cast<void>(std::signal(SIGPROF, codec::takeSample));
  const std::lock_guard guard(profilerLock);
  pthread_kill(pthread_self(), SIGPROF);
}

/// For the foreign-function interface.
JNIEXPORT void callTwice(void (*callback)()) {
  callback();
  callback();
  sink = 2;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
