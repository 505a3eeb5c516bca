#pragma once

#include <chrono>
#include <filesystem>
#include <functional>

#include "jdump/jdump.h"

namespace jdump::watch {

struct WatchOptions {
  /// Where the evidence goes. If it was not asked for, it is made only once there is some.
  std::filesystem::path folder;
  bool isFolderAskedFor = false;
  std::optional<std::chrono::milliseconds> timeout;
  FailurePolicy failOn;
  SlimOptions content;
  /// Shows one line on standard error.
  std::function<void(const std::string&)> say;
};

// Each of these returns the exit status. Call it while the process has only one thread.

/// If a signal ends the command, it ends this process too.
int watchCommand(const std::vector<std::string>& command, const WatchOptions& options);
/// Throws std::runtime_error if it is no JVM that may be read.
int watchProcess(std::int32_t processId, const WatchOptions& options);

}  // namespace jdump::watch
