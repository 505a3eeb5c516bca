#include "analysis/crash/running_tests.h"

#include <algorithm>
#include <set>

#include "model/backend.h"

namespace jdump::analysis {

// The test is the method that the framework calls by reflection. Other frames of the framework may
// lie above it, such as those of an assertion, but they make no reflective call.
std::optional<std::string> testIn(std::span<const JavaLocation> stack) {
  std::optional<JavaMethod> callee;
  bool isReflective = false;
  for (const JavaLocation& frame : stack) {
    const JavaMethod method = frame.method;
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

namespace {

std::vector<std::string> testsOn(std::span<const JavaThread> threads) {
  std::set<std::string> tests;
  for (const JavaThread thread : threads) {
    std::vector<JavaLocation> stack;
    std::ranges::transform(thread.stack().frames, std::back_inserter(stack), &StackFrame::location);
    if (auto test = testIn(stack)) tests.insert(std::move(*test));
  }
  return {tests.begin(), tests.end()};
}

}  // namespace

RunningTests findRunningTests(std::vector<JavaThread> suspects,
                              std::span<const JavaThread> threads) {
  // Of the virtual threads, which may be millions, only the first that are to blame are walked.
  constexpr std::size_t kMostVirtual = 1000;
  std::size_t virtualCount = 0;
  std::erase_if(suspects, [&](JavaThread thread) {
    return thread.isVirtual() && ++virtualCount > kMostVirtual;
  });
  auto blamed = testsOn(suspects);
  std::ranges::copy_if(threads, std::back_inserter(suspects),
                       [](JavaThread thread) { return !thread.isVirtual(); });
  const auto all = testsOn(suspects);
  if (blamed.empty()) blamed = all;
  return {all, blamed.size() == 1 ? std::optional(blamed.front()) : std::nullopt};
}

}  // namespace jdump::analysis
