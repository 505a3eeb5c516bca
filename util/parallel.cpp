#include "util/parallel.h"

#include <sched.h>

#include <algorithm>
#include <future>
#include <vector>

namespace jdump::util {

std::size_t processorCount() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0
             ? static_cast<std::size_t>(CPU_COUNT(&allowed))
             : 1;
}

std::size_t usefulThreads() {
  constexpr std::size_t kMost = 8;
  return std::min(processorCount(), kMost);
}

void runInParallel(std::size_t threads, const std::function<void(std::size_t)>& work) {
  std::vector<std::future<void>> others;
  for (std::size_t i = 1; i < threads; ++i) {
    // Where no thread can be started, the work is done when its result is asked for.
    others.push_back(std::async(std::launch::async | std::launch::deferred, work, i));
  }
  work(0);
  for (std::future<void>& other : others) {
    other.get();
  }
}

}  // namespace jdump::util
