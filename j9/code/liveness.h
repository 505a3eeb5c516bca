#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "javalib/classfile/synchronized_blocks.h"

namespace jdump::j9 {

/// Whether some path from `bci` loads the reference in a local before storing to it. The collector
/// updates only such locals, so any other may point to where its object once was. The bytecodes
/// are a ROM method's.
bool isReadLater(std::string_view code, std::span<const javalib::ExceptionHandler> handlers,
                 std::size_t bci, std::uint32_t slot);

}  // namespace jdump::j9
