#include "runtime/threads/stack_walk.h"

#include "spi/failure.h"
#include "spi/limits.h"

namespace jdump::runtime {
namespace {

StackEnd endFor(ProblemKind kind) {
  switch (kind) {
    case ProblemKind::Corrupt: return StackEnd::Corrupt;
    case ProblemKind::Limit: return StackEnd::Limit;
    default: return StackEnd::Unreadable;
  }
}

}  // namespace

JavaStack walkStack(StackDetail detail, const std::function<bool(JavaStack&)>& step) {
  constexpr std::size_t kUsualDepth = 64;
  JavaStack stack;
  stack.frames.reserve(kUsualDepth);
  try {
    for (std::size_t steps = 1; step(stack); ++steps) {
      if (stack.frames.size() >= detail.mostFrames) {
        stack.end = StackEnd::Limit;
        break;
      }
      if (std::max(steps, stack.frames.size()) >= spi::limits::kFrames) {
        spi::overLimit("the stack has more than {} frames", spi::limits::kFrames);
      }
    }
  } catch (const spi::Failure& failure) {
    stack.end = endFor(failure.problem().kind);
    stack.problems.push_back(failure.problem());
  }
  return stack;
}

}  // namespace jdump::runtime
