#pragma once

#include <filesystem>
#include <functional>
#include <ostream>
#include <span>

namespace jdump::util {

/// The file gets all that `write` writes, or stays as it was, and no other file is left however the
/// run ends. Only those who may read all of `sources` may read it. Throws std::system_error.
void writeWholeFile(const std::filesystem::path& path,
                    std::span<const std::filesystem::path> sources,
                    const std::function<void(std::ostream&)>& write);

}  // namespace jdump::util
