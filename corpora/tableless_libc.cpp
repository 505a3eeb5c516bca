// Preloaded into a JVM, this gives it an abort() and a signal return that have no unwind tables, as
// musl's have none.
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <cstring>

extern "C" void returnFromSignal();
asm(".text; nop; .hidden returnFromSignal; returnFromSignal: movq $15, %rax; syscall");

namespace {

struct KernelAction {
  void (*handler)(int) = nullptr;
  std::uint64_t flags = 0;
  void (*restorer)() = nullptr;
  std::uint64_t mask = 0;
};

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved.
extern "C" int sigaction(int signal, const struct sigaction* wanted,
                         struct sigaction* old) noexcept {
  constexpr std::uint64_t kHasRestorer = 0x04000000;
  KernelAction next;
  KernelAction last;
  if (wanted != nullptr) {
    next = {wanted->sa_handler, static_cast<unsigned>(wanted->sa_flags) | kHasRestorer,
            returnFromSignal};
    std::memcpy(&next.mask, &wanted->sa_mask, sizeof next.mask);
  }
  if (syscall(SYS_rt_sigaction, signal, wanted != nullptr ? &next : nullptr, &last,
              sizeof last.mask) != 0)
    return -1;
  if (old != nullptr) {
    *old = {};
    old->sa_handler = last.handler;
    old->sa_flags = static_cast<int>(last.flags);
    std::memcpy(&old->sa_mask, &last.mask, sizeof last.mask);
  }
  return 0;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

extern "C" void abort() noexcept {
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  static_cast<void>(raise(SIGABRT));
  _exit(1);
}
