#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "analysis/threads/graph_cycles.h"
#include "jdump/java_thread.h"

namespace jdump::analysis {

/// Who waits for whom. Its nodes are the threads, in their order, and then the full pools and the
/// crowds of readers. A pool needs any one of its occupants, and any other node needs all that it
/// has an edge to.
class WaitGraph {
 public:
  using Nodes = std::vector<std::size_t>;
  enum class Waits { Untimed, All };

  explicit WaitGraph(std::span<const JavaThread> threads);

  bool isThread(std::size_t node) const { return node < threads_.size(); }
  bool isPool(std::size_t node) const { return !isThread(node) && pools_.contains(node); }
  JavaThread thread(std::size_t node) const { return threads_[node]; }
  std::size_t nodeOf(JavaThread thread) const { return nodes_.at(thread); }
  /// The pool at a node, as the wait of its first waiter describes it.
  const PoolWait& pool(std::size_t node) const { return pools_.at(node); }
  /// One reader stands for a crowd.
  std::span<const Dependency> dependencies(std::size_t node) const { return dependencies_[node]; }
  const Nodes& waitersOf(std::size_t node) const { return waiters_[node]; }

  /// Whether another thread waits for something that this one holds, and not just for it to finish.
  bool holdsOthersUp(JavaThread thread) const;

  /// The cycles that pass through no pool.
  std::vector<Nodes> threadCycles(Waits waits) const;
  /// The cycles through pools of which no occupant can come free.
  std::vector<Nodes> poolCycles(Waits waits) const;
  /// The other threads that cannot go on until one of these does, in order.
  std::vector<JavaThread> threadsBehind(std::span<const JavaThread> causes) const;

 private:
  void link(std::size_t from, std::size_t to, bool timed);
  /// The node that stands for all `members`, which is made the first time that `object` is named.
  std::size_t groupNode(const JavaObject& object, std::span<const JavaThread> members);
  const Graph& edges(Waits waits) const { return waits == Waits::All ? all_ : untimed_; }
  std::vector<bool> canGoOn(const Graph& graph) const;

  std::span<const JavaThread> threads_;
  std::unordered_map<JavaThread, std::size_t> nodes_;
  /// By the address of the pool or the lock.
  std::unordered_map<Address, std::size_t> groups_;
  /// By node.
  std::unordered_map<std::size_t, PoolWait> pools_;
  std::vector<std::vector<Dependency>> dependencies_;
  Graph all_;
  Graph untimed_;
  Graph waiters_;
  /// By node, counting timed waits too; empty if there is no pool.
  std::vector<bool> canGoOn_;
};

}  // namespace jdump::analysis
