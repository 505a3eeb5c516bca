#include "spi/error_frames.h"

#include <algorithm>
#include <array>

namespace jdump::spi {

NativeFrame withErrorRole(NativeFrame frame) {
  const std::string path = frame.module.value_or("");
  const std::string module = path.substr(path.rfind('/') + 1);
  const std::string function = frame.location.function.value_or("");
  const auto isIn = [&](std::string_view library) { return module.starts_with(library); };
  const auto begins = [&](std::string_view prefix) { return function.starts_with(prefix); };
  frame.reportsError =
      std::ranges::any_of(std::array{"libj9prt", "libj9dmp", "libj9trc", "libj9hookable"}, isIn) ||
      (module == "libjvm.so" &&
       std::ranges::any_of(std::array{"VMError::", "os::abort", "os::die", "report_",
                                      "os::infinite_sleep", "os::fork_and_exec"},
                           begins));
  return frame;
}

}  // namespace jdump::spi
