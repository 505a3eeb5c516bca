#include "hotspot/vm/error_frames.h"

#include <algorithm>
#include <array>

#include "util/text.h"

namespace jdump::hotspot {

bool isErrorFrame(const NativeFrame& frame) {
  constexpr std::array kBeginnings{"VMError::", "os::abort",          "os::die",
                                   "report_",   "os::infinite_sleep", "os::fork_and_exec"};
  if (!frame.module || !frame.location.function || util::fileNameOf(*frame.module) != "libjvm.so")
    return false;
  return std::ranges::any_of(kBeginnings, [&](const char* beginning) {
    return frame.location.function->starts_with(beginning);
  });
}

}  // namespace jdump::hotspot
