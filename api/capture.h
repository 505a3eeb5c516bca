#pragma once

#include "jdump/jdump.h"
#include "readers/live/live_process.h"
#include "readers/live/whole_core_cost.h"

namespace jdump::api {

/// The bytes of a slim core. It has the heap's answers only if taking the heap costs no more than
/// `urgency` allows, whatever `content` asks for. Throws Failure.
std::string captureWithin(const readers::live::LiveProcess& process, const SlimOptions& content,
                          readers::live::Urgency urgency);

}  // namespace jdump::api
