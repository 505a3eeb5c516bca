#include "j9/vm/error_frames.h"

#include <algorithm>
#include <array>

#include "util/text.h"

namespace jdump::j9 {

bool isErrorFrame(const NativeFrame& frame) {
  constexpr std::array kLibraries{"libj9prt", "libj9dmp", "libj9trc", "libj9hookable"};
  return frame.module && std::ranges::any_of(kLibraries, [&](const char* library) {
           return util::fileNameOf(*frame.module).starts_with(library);
         });
}

}  // namespace jdump::j9
