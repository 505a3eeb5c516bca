#pragma once

#include "jdump/jdump.h"
#include "readers/live/live_process.h"

namespace jdump::api {

struct SlimCaptureResult {
  /// None if a finding needs the heap, and the caller is to get that.
  std::optional<std::string> core;
  Pauses pauses;
};

/// A slim core that takes only a short pause. If `whyNoHeap` is set, the core gives that reason for
/// what it lacks. Otherwise the caller can get the heap, and the capture stops as soon as a finding
/// needs it. Throws Failure.
SlimCaptureResult captureSlim(const readers::live::LiveProcess& process, const SlimOptions& content,
                              const OpenOptions& options, const std::optional<Problem>& whyNoHeap);

/// Lets `use` read the process in place, without stopping all its threads. That is quick, and good
/// for what the VM has counted. Throws Failure.
void glanceAt(const readers::live::LiveProcess& process,
              const std::function<void(const Dump&)>& use);

/// In ISO 8601, to the millisecond.
std::string timeNow();

}  // namespace jdump::api
