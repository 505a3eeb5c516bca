#pragma once

#include <optional>

#include "jdump/result.h"
#include "readers/elf/elf.h"

namespace jdump {

/// Names the format of a file that is often mistaken for a core, from its first bytes.
std::optional<Problem> describeForeignFile(readers::elf::Bytes beginning);

}  // namespace jdump
