#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

namespace jdump::test {

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

Outcome run(const std::vector<std::string>& command);
std::string readFile(const std::filesystem::path& path);
std::vector<std::string> linesOf(const std::string& text);

/// A new folder, removed with all that it holds.
class ScratchFolder {
 public:
  explicit ScratchFolder(
      const std::filesystem::path& parent = std::filesystem::temp_directory_path());
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

/// Leaves the command running, with its output going to the files "out" and "err".
pid_t start(const std::vector<std::string>& command, const ScratchFolder& streams);

}  // namespace jdump::test
