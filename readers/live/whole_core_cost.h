#pragma once

#include <optional>

#include "readers/live/proc_files.h"

namespace jdump::readers::live {

enum class Urgency {
  Usual,
  /// The process is about to end, so any pause will do. The caller bounds its own memory.
  LastChance,
};

/// Why a whole core of the process, kept in the file `temporary`, would be too much to take
/// unasked: its pause is likely to be over a second, or there is no room for it. None if it is not.
std::optional<Problem> whyWholeCoreIsTooCostly(TaskId process, int temporary, Urgency urgency);

}  // namespace jdump::readers::live
