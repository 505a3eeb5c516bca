#include "analysis/findings.h"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "analysis/cycles.h"
#include "analysis/places.h"

namespace jdump::analysis {
namespace {

using Nodes = std::vector<std::size_t>;

/// It names no thread, line or address, so that it is the same each time that the bug occurs.
std::string signatureOf(const Finding& finding) {
  std::set<std::string> methods;
  for (const JavaThread thread : finding.threads) {
    const auto place = applicationPlace(thread.stack());
    if (!place) {
      methods.insert("?");
      continue;
    }
    const std::string& holder = place->method.declaringClass().name();
    std::string name = place->method.name();
    // javac numbers lambdas through the whole class.
    if (name.starts_with("lambda$")) name.erase(name.find_last_not_of("0123456789"));
    methods.insert(holder.substr(0, holder.find('/')) + "." + name);
  }
  std::string signature(nameOf(finding.kind));
  const char* separator = ": ";
  for (const std::string& method : methods) {
    signature += std::exchange(separator, " | ") + method;
  }
  return signature;
}

class WaitGraph {
 public:
  explicit WaitGraph(std::span<const JavaThread> threads)
      : threads_(threads), all_(threads.size()), untimed_(threads.size()) {
    for (const JavaThread thread : threads) {
      nodes_.emplace(thread, nodes_.size());
    }
    for (std::size_t node = 0; node < threads.size(); ++node) {
      for (const Dependency& dependency :
           dependencies_.emplace_back(threads[node].dependencies())) {
        all_[node].push_back(nodes_.at(dependency.on));
        if (!dependency.timed) untimed_[node].push_back(nodes_.at(dependency.on));
      }
    }
    waiters_ = reversed(all_);
  }

  std::vector<Finding> findings() {
    const auto deadlocks = findCycles(untimed_);
    for (const Nodes& cycle : deadlocks) {
      inCycle_.insert(cycle.begin(), cycle.end());
    }
    // A thread that only a timeout ties to a deadlock counts as stuck behind it.
    auto timed = findCycles(all_);
    std::erase_if(timed, [&](const Nodes& cycle) {
      return std::any_of(cycle.begin(), cycle.end(),
                         [&](std::size_t n) { return inCycle_.contains(n); });
    });
    for (const Nodes& cycle : timed) {
      inCycle_.insert(cycle.begin(), cycle.end());
    }

    std::vector<Finding> found;
    found.reserve(deadlocks.size() + timed.size());
    for (const Nodes& cycle : deadlocks) {
      found.push_back(describe(Finding::Kind::Deadlock, cycle));
    }
    for (const Nodes& cycle : timed) {
      found.push_back(describe(Finding::Kind::TimedCycle, cycle));
    }
    return found;
  }

 private:
  Finding describe(Finding::Kind kind, const Nodes& cycle) const {
    Finding finding{kind, {}, {}, {}, {}};
    const std::unordered_set<std::size_t> members(cycle.begin(), cycle.end());
    for (const std::size_t node : cycle) {
      const JavaThread thread = finding.threads.emplace_back(threads_[node]);
      for (const Dependency& dependency : dependencies_[node]) {
        if (!members.contains(nodes_.at(dependency.on))) continue;
        const bool isMonitor = dependency.kind == Dependency::Kind::Monitor;
        finding.edges.push_back(
            {thread, dependency, waitingPlace(thread.stack()),
             isMonitor ? lockingPlace(dependency.on.stack(), dependency.object) : std::nullopt});
      }
    }
    Nodes behind = reachableFrom(waiters_, cycle);
    std::sort(behind.begin(), behind.end());
    for (const std::size_t node : behind) {
      if (!inCycle_.contains(node)) finding.blocked.push_back(threads_[node]);
    }
    finding.signature = signatureOf(finding);
    return finding;
  }

  std::span<const JavaThread> threads_;
  std::unordered_map<JavaThread, std::size_t> nodes_;
  std::vector<std::vector<Dependency>> dependencies_;
  Graph all_;
  Graph untimed_;
  Graph waiters_;
  std::unordered_set<std::size_t> inCycle_;
};

}  // namespace

std::string_view nameOf(Finding::Kind kind) {
  return kind == Finding::Kind::Deadlock ? "deadlock" : "timed_cycle";
}

std::vector<Finding> findWaitCycles(std::span<const JavaThread> threads) {
  return WaitGraph(threads).findings();
}

}  // namespace jdump::analysis
