#pragma once

#include "hotspot/error_log/log_text.h"

namespace jdump::hotspot {

/// Fills in Crash::evidence, for a crash that has all else.
void addLoggedEvidence(const LogText& log, std::string_view architecture, Crash& crash);

}  // namespace jdump::hotspot
