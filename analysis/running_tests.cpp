#include "analysis/running_tests.h"

#include <set>

#include "analysis/places.h"

namespace jdump::analysis {

// A framework calls a test by reflection, and the test's helpers call the framework in plain ways.
namespace {

std::optional<std::string> testOn(JavaThread thread) {
  const JavaStack stack = thread.stack();
  std::optional<JavaMethod> callee;
  bool isReflective = false;
  for (const StackFrame& frame : stack.frames) {
    const JavaMethod method = frame.location.method;
    if (isIn(method, {"java.lang.reflect.", "jdk.internal.reflect.", "sun.reflect."})) {
      isReflective = true;
    } else if (isIn(method, {"org.junit.", "junit.framework.", "org.testng."})) {
      if (callee && isReflective) return callee->declaringClass().name() + "." + callee->name();
      callee.reset();
    } else if (!method.isHidden() && !isIn(method, {"java.lang.invoke."})) {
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
