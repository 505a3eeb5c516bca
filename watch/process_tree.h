#pragma once

#include <fstream>
#include <map>

#include "jdump/live_jvm.h"
#include "readers/live/process_list.h"
#include "watch/budget.h"

namespace jdump::watch {

using readers::live::TaskId;

/// The processes below one, as /proc shows them, and those that a daemon starts on their behalf.
class ProcessTree {
 public:
  /// A process elsewhere belongs to it if its environment has `mark`, such as "NAME=value".
  ProcessTree(TaskId root, std::string mark);

  /// Whether any process or thread has been started since the last call. It is cheap.
  bool hasAnyTaskBegun();
  /// Returns the JVMs that it has not returned before.
  std::vector<LiveJvm> update();

  /// When it last got a process.
  Clock::time_point lastGrowth() const { return lastGrowth_; }
  /// With the root.
  std::vector<TaskId> members() const;
  bool isBelow(TaskId process, TaskId ancestor) const;

 private:
  struct Entry {
    TaskId parent = 0;
    bool isMember = false;
    /// It need not be read again.
    bool isSettled = false;
    std::uint64_t threads = 1;
  };

  Entry* add(TaskId id);
  std::optional<LiveJvm> checkForJvm(TaskId id, Entry& entry) const;

  TaskId root_;
  std::string mark_;
  std::map<TaskId, Entry> entries_;
  Clock::time_point lastGrowth_ = Clock::now();
  std::ifstream load_{"/proc/loadavg"};
  std::string latestTask_;
};

}  // namespace jdump::watch
