#pragma once

#include <filesystem>
#include <functional>
#include <ostream>

namespace jdump::cli {

/// The file gets all that `write` writes, or stays as it was. Throws std::system_error.
void writeWholeFile(const std::filesystem::path& path,
                    const std::function<void(std::ostream&)>& write);

}  // namespace jdump::cli
