#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace jdump::test {

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

Outcome run(const std::vector<std::string>& command);
/// Throws unless the command succeeds.
std::string outputOf(const std::vector<std::string>& command);
/// Throws after two minutes.
void await(const std::string& what, const std::function<bool()>& condition);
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
pid_t start(const std::vector<std::string>& command, const ScratchFolder& streams, int input = -1);

}  // namespace jdump::test
