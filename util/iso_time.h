#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace jdump::util {

/// The time since 1970 of such a text as "2026-03-04T05:06:07.25Z". Its zone is taken to be UTC.
std::optional<std::chrono::nanoseconds> parseIsoTime(const std::string& text);

}  // namespace jdump::util
