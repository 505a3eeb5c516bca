#pragma once

#include <filesystem>
#include <optional>
#include <vector>

namespace jdump::readers {

/// Where to look for files that a core names but does not hold.
struct FileSearch {
  std::optional<std::filesystem::path> sysroot;
  std::optional<std::filesystem::path> jdk;

  /// Best first. With a sysroot, the recorded path is tried only under it.
  std::vector<std::filesystem::path> candidates(const std::filesystem::path& recorded) const;
};

}  // namespace jdump::readers
