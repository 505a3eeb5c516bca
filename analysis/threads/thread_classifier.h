#pragma once

#include <optional>

#include "analysis/threads/activity.h"

namespace jdump::analysis {

/// One thread, as its stack shows it.
struct Classification {
  enum class Category { Busy, Idle, System };

  std::optional<JavaLocation> place;
  ThreadAction action;
  Category category = Category::Busy;
  /// The thread is running a task of an executor or a ForkJoinPool.
  bool isInTask = false;
  /// The thread is running the shutdown hooks.
  bool isExiting = false;
};

Classification classify(JavaThread thread, const JavaStack& stack);

}  // namespace jdump::analysis
