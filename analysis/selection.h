#pragma once

#include <vector>

#include "analysis/diagnosis.h"
#include "analysis/folding.h"
#include "analysis/thread_filter.h"

namespace jdump::analysis {

enum class View { Threads, Deadlocks, Info };

/// The threads that a report shows.
std::vector<JavaThread> selectThreads(const Diagnosis& diagnosis, View view,
                                      const ThreadFilter& filter);

/// The same threads folded, with those that the verdict names first and those without frames last.
std::vector<ThreadGroup> groupForReading(const Diagnosis& diagnosis,
                                         std::vector<JavaThread> threads);

}  // namespace jdump::analysis
