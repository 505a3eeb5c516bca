#pragma once

#include <sys/types.h>

#include <atomic>
#include <csignal>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace jdump::watch {

/// What the wrapper and the watcher both know of the command. It lies in memory that they share.
class RunningCommand {
 public:
  pid_t id() const { return id_; }
  void setId(pid_t id) { id_ = id; }
  /// As wait() gives it. None while it runs.
  std::optional<int> waitStatus() const;
  /// Reaps a child of which waitid() has told with WNOWAIT. The command's status is noted first, so
  /// that it is not lost if the caller is killed.
  void reap(const siginfo_t& ended);

 private:
  static constexpr int kRuns = -1;

  std::atomic<pid_t> id_ = 0;
  std::atomic<int> waitStatus_ = kRuns;
};

/// Gets the command as its child, and must reap all children until that has ended. Returns an exit
/// status that is to replace the command's, or 0.
using Watcher = std::function<int(RunningCommand&)>;

/// Runs the command, and returns its status, as if nothing stood between it and the caller. The
/// watcher runs in a process of its own, with all signals blocked, so the command runs on whatever
/// becomes of it.
int runWrapped(const std::vector<std::string>& command, const Watcher& watcher,
               const std::function<void(const std::string&)>& say);

}  // namespace jdump::watch
