#pragma once

#include <csignal>
#include <filesystem>

namespace jdump::util {

/// While it lives, signals for this thread wait.
class SignalBlock {
 public:
  /// With no signals named, all do.
  explicit SignalBlock(std::initializer_list<int> signals = {});
  SignalBlock(const SignalBlock&) = delete;
  SignalBlock& operator=(const SignalBlock&) = delete;
  ~SignalBlock();

 private:
  sigset_t before_{};
};

/// Opens a private file that has no name, and so is gone however the run ends. Returns as open()
/// does.
int openUnnamedFile(const std::filesystem::path& folder);

/// That of TMPDIR, or else /tmp.
std::filesystem::path temporaryFolder();
/// openUnnamedFile() in that folder. In a container that has no /tmp to write to, it is in memory.
int openTemporaryFile();

}  // namespace jdump::util
