#include "cli/output_file.h"

#include <unistd.h>

#include <cerrno>
#include <fstream>

namespace jdump::cli {
namespace {

namespace fs = std::filesystem;

void writeTo(const fs::path& path, const std::function<void(std::ostream&)>& write) {
  std::ofstream out(path, std::ios::binary);
  if (out) write(out);
  out.close();
  if (!out) throw std::system_error(errno, std::generic_category());
}

}  // namespace

void writeWholeFile(const fs::path& path, const std::function<void(std::ostream&)>& write) {
  // A pipe or a device cannot be replaced.
  if (fs::exists(path) && !fs::is_regular_file(path)) return writeTo(path, write);
  const fs::path target = fs::weakly_canonical(path);
  const fs::path draft = target.parent_path() / (".jdump-" + std::to_string(getpid()));
  try {
    writeTo(draft, write);
    if (fs::exists(target)) fs::permissions(draft, fs::status(target).permissions());
    fs::rename(draft, target);
  } catch (...) {
    std::error_code ignored;
    fs::remove(draft, ignored);
    throw;
  }
}

}  // namespace jdump::cli
