// usage: measure RUNS OUTPUT COMMAND...
// Prints the median wall time and CPU time in microseconds, the peak of private memory in KiB, and
// the KiB that the first run read from the disk.
#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <iostream>
#include <optional>
#include <thread>
#include <vector>

namespace {

using std::chrono::microseconds;

struct Cost {
  microseconds wall{};
  microseconds cpu{};
  long privateKib = 0;
  long readKib = 0;
};

long anonymousKib(pid_t child) {
  std::ifstream status(fmt::format("/proc/{}/status", child));
  long kib = 0;
  for (std::string word; status >> word && !(word == "RssAnon:" && status >> kib);) {
  }
  return kib;
}

microseconds lengthOf(timeval time) {
  return std::chrono::seconds(time.tv_sec) + microseconds(time.tv_usec);
}

/// The kernel keeps no peak of private memory, so it is sampled, with `pause` between samples.
Cost run(const char* output, char** command, std::optional<microseconds> pause) {
  // Emptying a large file takes time too.
  const int file = open(output, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, file, STDOUT_FILENO);
  const auto start = std::chrono::steady_clock::now();
  pid_t child = 0;
  if (posix_spawnp(&child, *command, &actions, nullptr, command, environ) != 0)
    throw std::runtime_error(fmt::format("cannot run {}", *command));
  Cost cost;
  int status = 0;
  rusage usage{};
  while (wait4(child, &status, pause ? WNOHANG : 0, &usage) == 0) {
    cost.privateKib = std::max(cost.privateKib, anonymousKib(child));
    std::this_thread::sleep_for(*pause);
  }
  cost.wall = std::chrono::duration_cast<microseconds>(std::chrono::steady_clock::now() - start);
  posix_spawn_file_actions_destroy(&actions);
  close(file);
  if (status != 0) throw std::runtime_error(fmt::format("{} failed", *command));
  cost.cpu = lengthOf(usage.ru_utime) + lengthOf(usage.ru_stime);
  cost.readKib = usage.ru_inblock / 2;
  return cost;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 4) throw std::runtime_error("usage: measure RUNS OUTPUT COMMAND...");
  // Frequent sampling would slow a short command, so its memory is measured in a separate run.
  std::vector<Cost> costs(std::stoul(argv[1]));
  const bool isLong = costs.size() <= 3;
  for (Cost& cost : costs) {
    cost = run(argv[2], argv + 3, isLong ? std::optional(microseconds(5000)) : std::nullopt);
  }
  const long readKib = costs.at(0).readKib;
  std::sort(costs.begin(), costs.end(),
            [](const Cost& a, const Cost& b) { return a.wall < b.wall; });
  const Cost& median = costs[costs.size() / 2];
  const long privateKib = (isLong ? median : run(argv[2], argv + 3, microseconds())).privateKib;
  fmt::print("{} {} {} {}\n", median.wall.count(), median.cpu.count(), privateKib, readKib);
  return 0;
} catch (const std::exception& error) {
  std::cerr << "measure: " << error.what() << '\n';
  return 1;
}
