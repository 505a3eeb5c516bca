#include "test/support/refused_calls.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>

#include <array>
#include <cstddef>
#include <future>

namespace jdump::test {

void withCallRefused(unsigned systemCall, unsigned error, const std::function<void()>& work) {
  std::async(std::launch::async, [&] {
    std::array<sock_filter, 4> filter{{{BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, nr)},
                                       {BPF_JMP | BPF_JEQ | BPF_K, 0, 1, systemCall},
                                       {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | error},
                                       {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW}}};
    const sock_fprog program{filter.size(), filter.data()};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0)
      throw std::system_error(errno, std::generic_category(), "seccomp");
    work();
  }).get();
}

}  // namespace jdump::test
