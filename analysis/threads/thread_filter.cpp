#include "analysis/threads/thread_filter.h"

#include <fnmatch.h>

#include <algorithm>

#include "util/class_names.h"

namespace jdump::analysis {
namespace {

bool hasFrameLike(JavaThread thread, const std::string& glob) {
  const auto fits = [&](const std::string& name) {
    return fnmatch(glob.c_str(), name.c_str(), 0) == 0;
  };
  const JavaStack stack = thread.stack({.nativeFrames = thread.isNative()});
  const auto isJavaMatch = [&](const StackFrame& frame) {
    const std::string& method = frame.location.method.name();
    const std::string& whole = frame.location.method.declaringClass().name();
    const std::string brief = util::shortClassName(whole);
    const auto fitsWithClass = [&](const std::string& name) {
      return fits(name) || fits(name + "." + method);
    };
    return fits(method) || fitsWithClass(whole) || fitsWithClass(brief) ||
           fitsWithClass(brief.substr(brief.rfind('$') + 1));
  };
  const auto isNativeMatch = [&](const NativeFrame& frame) {
    const auto& function = frame.location.function;
    return function && fits(function->substr(0, function->find('(')));
  };
  return std::ranges::any_of(stack.frames, isJavaMatch) ||
         std::ranges::any_of(stack.nativeFrames, isNativeMatch);
}

}  // namespace

std::vector<std::string_view> ThreadFilter::stateNames() {
  auto names = ThreadState(UINT32_MAX).names();
  names.insert(names.end(), {"NEW", "BLOCKED", "TIMED_WAITING"});
  return names;
}

std::optional<std::string> ThreadFilter::stateNamed(std::string given) {
  std::ranges::transform(given, given.begin(), [](unsigned char c) { return std::toupper(c); });
  return std::ranges::count(stateNames(), given) != 0 ? std::optional(given) : std::nullopt;
}

bool ThreadFilter::matches(JavaThread thread) const {
  const auto anyOrEmpty = [](const std::vector<std::string>& list, const auto& test) {
    return list.empty() || std::any_of(list.begin(), list.end(), test);
  };
  // A name such as "worker[1]" also matches itself.
  const auto hasName = [&](const std::string& glob) {
    return glob == thread.name() || fnmatch(glob.c_str(), thread.name().c_str(), 0) == 0;
  };
  const auto hasState = [&](const std::string& name) {
    const auto state = thread.state();
    if (!state) return false;
    const auto bits = state->names();
    return name == state->javaName() || std::find(bits.begin(), bits.end(), name) != bits.end();
  };
  const auto hasFrame = [&](const std::string& glob) { return hasFrameLike(thread, glob); };
  return anyOrEmpty(nameGlobs, hasName) && anyOrEmpty(states, hasState) &&
         anyOrEmpty(frameGlobs, hasFrame);
}

}  // namespace jdump::analysis
