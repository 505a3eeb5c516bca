#pragma once

#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "runtime/heap/graph_reader.h"
#include "runtime/heap/marks.h"
#include "util/growing_array.h"

namespace jdump::runtime {

/// All objects that the threads' frames, tasks and thread-locals lead to, and what refers to each.
/// It follows no static field.
class ThreadSurroundings {
 public:
  /// Throws Failure if the heap cannot be traced, and std::bad_alloc if memory runs out.
  explicit ThreadSurroundings(const HeapSource& source);

  /// Three numbers for each referrer: the object's index, the thread's id, and the steps.
  std::vector<std::uint64_t> referrersOf(std::span<const JavaObject> objects,
                                         std::span<const JavaObject> barriers);

 private:
  /// An index into `nodes_`.
  using NodeIndex = std::uint32_t;
  static constexpr NodeIndex kNoNode = UINT32_MAX;

  /// An object, with one that refers to it.
  struct [[gnu::packed]] Link {
    Address object;
    NodeIndex referrer;
  };
  /// A thread's own reference.
  struct Start {
    std::int64_t thread;
    /// The ThreadLocal of which it is the value, if it is one's.
    Address threadLocal = 0;
  };

  void addStarts(const Marks& marks);
  void add(const Link& link, const Marks& marks);
  void addEdgesOf(NodeIndex from, const Marks& marks);
  std::vector<NodeIndex> nodesOf(std::span<const JavaObject> objects) const;
  std::vector<NodeIndex> referrersOf(NodeIndex node) const;
  /// The ids of the threads that lead to it, with their steps, the nearest first.
  std::vector<std::pair<std::int64_t, std::uint32_t>> threadsAbove(
      NodeIndex target, std::vector<bool> isSeen,
      const std::unordered_set<Address>& barredThreadLocals) const;
  /// What the objects' fields refer to.
  std::unordered_set<Address> fieldsOf(std::span<const JavaObject> objects);

  ObjectGraph& graph_;
  GraphReader reader_{graph_};
  /// In the order of a breadth-first search, each with the object from which that first came.
  util::GrowingArray<Link> nodes_;
  /// All other references, by the object that they lead to.
  util::GrowingArray<Link> otherLinks_;
  std::unordered_multimap<Address, Start> starts_;
};

std::vector<std::vector<Referrer>> decodeReferrers(const ThreadRegistry& threads,
                                                   std::size_t objects,
                                                   std::span<const std::uint64_t> numbers);

}  // namespace jdump::runtime
