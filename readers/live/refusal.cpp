#include "readers/live/refusal.h"

#include <linux/capability.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

namespace jdump::readers::live {

TracingRights TracingRights::toward(TaskId process) {
  const std::string its = readProcFile(pathInProc(process, "status")).value_or("");
  const std::string own = readProcFile("/proc/self/status").value_or("");
  const auto number = [](const std::string& text, int base) {
    return std::strtoull(text.c_str(), nullptr, base);
  };
  const std::uint64_t capabilities = number(statusField(own, "CapEff"), 16);
  TracingRights rights{.ownUser = geteuid(),
                       .itsUser = static_cast<std::uint32_t>(number(statusField(its, "Uid"), 10)),
                       .isSameGroup = statusField(its, "Gid") == statusField(own, "Gid"),
                       .isCapable = (capabilities >> CAP_SYS_PTRACE & 1) != 0,
                       .isProtected = (number(statusField(its, "CapPrm"), 16) & ~capabilities) != 0,
                       .scope = static_cast<int>(number(
                           readProcFile("/proc/sys/kernel/yama/ptrace_scope").value_or(""), 10))};
  // The files of a process that may not be dumped belong to root.
  if (struct stat file{}; stat(pathInProc(process, "mem").c_str(), &file) == 0)
    rights.isProtected = rights.isProtected || file.st_uid != rights.itsUser;
  // A debugger may hold only some of the threads, and is itself named by one of its own.
  for (const TaskId thread : listThreads(process)) {
    const std::string tracer =
        statusField(readProcFile(pathInProc(thread, "status")).value_or(""), "TracerPid");
    const auto status = readProcFile(fmt::format("/proc/{}/status", tracer));
    const auto id = static_cast<TaskId>(number(statusField(status.value_or(""), "Tgid"), 10));
    if (id != 0 && id != getpid()) rights.tracer = id;
  }
  return rights;
}

Problem explainRefusal(const TracingRights& rights) {
  const auto refusal = [](std::string cause, std::string cure) {
    return Problem{ProblemKind::Unavailable, std::move(cause), std::move(cure)};
  };
  const std::string gainRight =
      rights.ownUser == 0 ? "give jdump's container that capability, as docker's --cap-add "
                            "SYS_PTRACE does, or run jdump on the host"
                          : "run jdump with sudo";
  if (rights.tracer != 0)
    return refusal(
        fmt::format("a debugger or another capture, pid {}, is attached to it", rights.tracer),
        "detach that one, or wait until it has ended");
  if (rights.scope >= 3)
    return refusal("kernel.yama.ptrace_scope is 3, which forbids all tracing until a restart",
                   "kill -QUIT makes the JVM print a thread dump, which jdump reads");
  if (rights.isCapable)
    return refusal("a seccomp filter, SELinux, AppArmor or a user namespace forbids tracing it",
                   "run jdump as root on the host");
  if (rights.itsUser != rights.ownUser)
    return refusal(fmt::format("it belongs to another user, {}, and jdump lacks CAP_SYS_PTRACE",
                               rights.itsUser),
                   gainRight + ", or as that user");
  if (!rights.isSameGroup)
    return refusal("it runs under another group, and jdump lacks CAP_SYS_PTRACE",
                   gainRight + ", or under that group");
  if (rights.scope != 0)
    return refusal(
        fmt::format("kernel.yama.ptrace_scope is {}, and jdump lacks CAP_SYS_PTRACE", rights.scope),
        gainRight);
  if (rights.isProtected)
    return refusal("it has privileges that jdump has not, and jdump lacks CAP_SYS_PTRACE",
                   gainRight);
  return refusal("a seccomp filter, SELinux or AppArmor forbids tracing it without CAP_SYS_PTRACE",
                 gainRight);
}

}  // namespace jdump::readers::live
