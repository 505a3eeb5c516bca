// Fails as its argument says. It is built against musl, so it uses only the C library.
// NOLINTBEGIN(modernize-deprecated-headers): musl comes without C++'s headers.
#include <assert.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
// NOLINTEND(modernize-deprecated-headers)

namespace {

// Volatile, so that the compiler neither sees the bugs nor makes tail calls.
volatile int sink = 0;
char* volatile badPointer = reinterpret_cast<char*>(8);  // NOLINT(performance-no-int-to-ptr)

pthread_mutex_t stock;
pthread_mutex_t orders;
pthread_barrier_t bothHeld;

// As a JVM does.
[[gnu::noinline]] void reportAndAbort(int /*signal*/, siginfo_t* /*info*/, void* /*context*/) {
  abort();
}

[[gnu::noinline]] void storeByte() { *badPointer = 1; }
[[gnu::noinline]] void measureName() { sink = static_cast<int>(strlen(badPointer)); }
[[gnu::noinline]] void checkHeader() { assert(sink != 0); }

[[gnu::noinline]] void* lockBoth(void* first) {
  pthread_mutex_lock(static_cast<pthread_mutex_t*>(first));
  pthread_barrier_wait(&bothHeld);
  pthread_mutex_lock(first == &stock ? &orders : &stock);
  sink = 1;
  return nullptr;
}

void deadlock(int kind, int protocol) {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_settype(&attributes, kind);
  pthread_mutexattr_setprotocol(&attributes, protocol);
  pthread_mutex_init(&stock, &attributes);
  pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_NONE);
  pthread_mutex_init(&orders, &attributes);
  pthread_barrier_init(&bothHeld, nullptr, 2);
  pthread_t thread{};
  pthread_create(&thread, nullptr, lockBoth, &stock);
  pthread_create(&thread, nullptr, lockBoth, &orders);
  // A waiter is counted in the mutex's third word, and then goes to sleep.
  while (reinterpret_cast<volatile int*>(&orders)[2] == 0) {
    usleep(1000);
  }
  sleep(1);
  abort();
}

}  // namespace

int main(int count, char** arguments) {
  const auto is = [&](const char* name) { return count > 1 && strcmp(arguments[1], name) == 0; };
  struct sigaction action {};
  action.sa_sigaction = reportAndAbort;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGSEGV, &action, nullptr);
  if (is("fault")) storeByte();
  if (is("fault_in_libc")) measureName();
  if (is("assertion")) checkHeader();
  if (is("plain_mutexes")) deadlock(PTHREAD_MUTEX_NORMAL, PTHREAD_PRIO_NONE);
  if (is("owned_mutexes")) deadlock(PTHREAD_MUTEX_RECURSIVE, PTHREAD_PRIO_INHERIT);
  return 2;
}
