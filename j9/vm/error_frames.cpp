#include "j9/vm/error_frames.h"

#include <algorithm>
#include <array>

#include "util/text.h"

namespace jdump::j9 {
namespace {

bool isIn(const NativeFrame& frame, std::string_view library) {
  return frame.module && util::fileNameOf(*frame.module).starts_with(library);
}

bool reportsJitAssertion(const NativeFrame& frame) {
  constexpr std::array kFunctions{"TR::trap", "TR::assertion", "TR::fatal_assertion",
                                  "TR::va_fatal_assertion"};
  return isIn(frame, "libj9jit") && std::ranges::any_of(kFunctions, [&](const char* function) {
           return frame.location.function.value_or("").starts_with(function);
         });
}

}  // namespace

bool isErrorFrame(const NativeFrame& frame) {
  constexpr std::array kLibraries{"libj9prt", "libj9dmp", "libj9trc", "libj9hookable"};
  return reportsJitAssertion(frame) ||
         std::ranges::any_of(kLibraries, [&](const char* library) { return isIn(frame, library); });
}

// The JIT raises SIGTRAP, since the VM cannot catch SIGABRT for one thread.
void explainJitAssertion(std::span<const NativeFrame> frames, Crash& crash) {
  if (crash.cause != Crash::Cause::Abort || crash.signal != "SIGTRAP") return;
  if (!crash.compiling && std::ranges::none_of(frames, reportsJitAssertion)) return;
  crash.cause = Crash::Cause::VmError;
  crash.message = "an assertion of the JIT compiler failed";
}

}  // namespace jdump::j9
