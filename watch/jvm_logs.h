#pragma once

#include <filesystem>
#include <vector>

#include "jdump/live_jvm.h"

namespace jdump::watch {

/// The files that a JVM writes by itself when it fails: hs_err logs, javacores and heap dumps.
class JvmLogs {
 public:
  /// Make it while the JVM runs.
  explicit JvmLogs(const LiveJvm& jvm);

  /// Those that it has written since, the logs first.
  std::vector<std::filesystem::path> find() const;

 private:
  std::vector<std::filesystem::path> folders_;
  /// As its options name them.
  std::vector<std::filesystem::path> files_;
  std::string pid_;
  bool isOpenJ9_;
  std::filesystem::file_time_type start_;
};

}  // namespace jdump::watch
