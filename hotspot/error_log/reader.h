#pragma once

#include <string_view>

#include "model/backend.h"

// The hs_err_pid.log that HotSpot writes as it dies.
namespace jdump::hotspot {

bool isErrorLog(std::string_view file);
/// Throws only if the file is over the limit.
backend::Dump readErrorLog(std::string_view file);

}  // namespace jdump::hotspot
