#pragma once

#include <filesystem>
#include <optional>

#include "jdump/dump.h"
#include "jdump/result.h"

namespace jdump {

/// Where to find files that the core names but does not hold.
struct OpenOptions final {
  /// A copy of the files of the machine, or container, that the process ran in.
  std::optional<std::filesystem::path> sysroot = {};
  /// The root of the JDK or JRE that the process ran.
  std::optional<std::filesystem::path> jdk = {};
};

/// By its content; none if it is no dump. Fails if the file cannot be read.
Result<std::optional<DumpKind>> identify(const std::filesystem::path& path);

/// Fails only if the file is no dump. A core without a readable JVM opens, with no runtime.
Result<Dump> open(const std::filesystem::path& path, const OpenOptions& options = {});

}  // namespace jdump
