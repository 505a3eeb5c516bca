#include "analysis/places.h"

#include <algorithm>
#include <string_view>

namespace jdump::analysis {
namespace {

std::optional<JavaLocation> newestOutside(const JavaStack& stack,
                                          std::initializer_list<std::string_view> prefixes) {
  for (const StackFrame& frame : stack.frames) {
    const JavaMethod method = frame.location.method;
    const auto matches = [&](std::string_view prefix) {
      return method.declaringClass().name().starts_with(prefix);
    };
    if (!method.isHidden() && std::none_of(prefixes.begin(), prefixes.end(), matches)) {
      return frame.location;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<JavaLocation> waitingPlace(const JavaStack& stack) {
  const auto place =
      newestOutside(stack, {"java.util.concurrent.", "java.lang.Object", "java.lang.Thread",
                            "java.lang.VirtualThread", "java.lang.System$", "jdk.internal.misc.",
                            "jdk.internal.vm.", "sun.misc.Unsafe"});
  if (place || stack.frames.empty()) return place;
  return stack.frames.front().location;
}

std::optional<JavaLocation> applicationPlace(const JavaStack& stack) {
  const auto place = newestOutside(stack, {"java.", "javax.", "jdk.", "sun.", "com.sun."});
  return place ? place : waitingPlace(stack);
}

std::optional<JavaLocation> initializingPlace(const JavaStack& stack, JavaClass type) {
  for (const StackFrame& frame : stack.frames) {
    const JavaMethod method = frame.location.method;
    if (method.name() == "<clinit>" && method.declaringClass() == type) return frame.location;
  }
  return std::nullopt;
}

std::optional<JavaLocation> lockingPlace(const JavaStack& stack, const JavaObject& monitor) {
  std::optional<JavaLocation> oldest;
  for (const StackFrame& frame : stack.frames) {
    for (const FrameLock& lock : frame.locks) {
      if (lock.relation == LockRelation::Locked && lock.object == monitor) {
        oldest = {frame.location.method, std::nullopt, lock.line};
      }
    }
  }
  return oldest;
}

}  // namespace jdump::analysis
