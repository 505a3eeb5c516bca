#pragma once

#include <filesystem>
#include <memory>

#include "readers/file_search.h"
#include "spi/process.h"

namespace jdump::readers {

/// Opens a core from the kernel or from gcore. Throws Failure, whose message is the bare cause.
std::unique_ptr<spi::Process> openElfCore(const std::filesystem::path& path, FileSearch search);

}  // namespace jdump::readers
