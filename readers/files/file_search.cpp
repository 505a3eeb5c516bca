#include "readers/files/file_search.h"

#include <deque>

namespace jdump::readers {
namespace {

namespace fs = std::filesystem;

/// Follows links as the process did, for which `root` was "/".
std::optional<fs::path> resolveWithin(const fs::path& root, const fs::path& path) {
  int linksLeft = 40;
  fs::path resolved;
  std::deque<fs::path> parts(path.begin(), path.end());
  while (!parts.empty()) {
    const fs::path part = parts.front();
    parts.pop_front();
    std::error_code notALink;
    if (part.is_absolute()) {
      resolved.clear();
    } else if (part == "..") {
      resolved = resolved.parent_path();
    } else if (const fs::path target = fs::read_symlink(root / resolved / part, notALink);
               !notALink) {
      if (--linksLeft < 0) return std::nullopt;
      parts.insert(parts.begin(), target.begin(), target.end());
    } else if (part != "." && !part.empty()) {
      resolved /= part;
    }
  }
  return root / resolved;
}

}  // namespace

std::vector<fs::path> FileSearch::candidates(const fs::path& recorded) const {
  std::vector<fs::path> found;
  if (jdk) {
    // Nothing says where the recorded JDK's root was, so every tail of the path is tried.
    // The "jre" of JDK 8 may be in the path without being in the JDK, or the reverse.
    const fs::path normal = ("/" / recorded).lexically_normal().relative_path();
    fs::path tail;
    for (auto part = normal.end(); part != normal.begin();) {
      --part;
      tail = tail.empty() ? *part : *part / tail;
      found.push_back(*jdk / tail);
      found.push_back(*jdk / "jre" / tail);
    }
  }
  if (!sysroot) {
    found.push_back(recorded);
  } else if (const auto inside = resolveWithin(*sysroot, recorded)) {
    found.push_back(*inside);
  }
  return found;
}

}  // namespace jdump::readers
