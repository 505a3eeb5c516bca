#include "analysis/crash/running_tests.h"

#include <set>

#include "model/method_traits.h"

namespace jdump::analysis {

namespace {

// The test is the method that the framework calls by reflection. Other frames of the framework may
// lie above it, such as those of an assertion, but they make no reflective call.
std::optional<std::string> testOn(JavaThread thread) {
  const JavaStack stack = thread.stack();
  std::optional<JavaMethod> callee;
  bool isReflective = false;
  for (const StackFrame& frame : stack.frames) {
    const JavaMethod method = frame.location.method;
    if (hasTrait(method, Trait::Reflection)) {
      isReflective = true;
    } else if (hasTrait(method, Trait::OfTestRunner)) {
      if (callee && isReflective) return callee->declaringClass().name() + "." + callee->name();
      callee.reset();
    } else if (!method.isHidden() && !hasTrait(method, Trait::MethodHandles)) {
      callee = method;
      isReflective = false;
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string> testsOn(std::span<const JavaThread> threads) {
  std::set<std::string> tests;
  for (const JavaThread thread : threads) {
    if (auto test = testOn(thread)) tests.insert(std::move(*test));
  }
  return {tests.begin(), tests.end()};
}

}  // namespace jdump::analysis
