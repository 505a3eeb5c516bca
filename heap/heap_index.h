#pragma once

#include <array>

#include "heap/dominator_tree.h"
#include "heap/referrer_index.h"

namespace jdump::heap {

/// What is known of the whole heap of one dump. Each part is built when it is first asked for, and
/// then serves every question. Each throws Failure if it cannot be built, and again at each call.
class HeapIndex : public backend::NonCopyable {
 public:
  explicit HeapIndex(HeapSource source) : source_(std::move(source)) {}

  const HeapSource& source() const { return source_; }
  ObjectGraph& graph() { return graph_.get(source_); }
  /// A progress meter for a query that makes that many passes over the heap.
  TraceProgress startProgress(unsigned passes);

  const HeapTrace& trace(TraceProgress& progress) { return trace_.get(graph(), progress); }
  /// Keeps a marked object from being folded. The graphs that were built without that are dropped.
  void requireNodeFor(Address object, const HeapTrace& trace);
  /// `strength` indexes HeapTrace::kStrengths: the strongly, softly or weakly reachable objects.
  const RetentionGraph& retention(std::size_t strength, TraceProgress& progress);
  /// The tree of that graph, by the usual definition of a retained size.
  const DominatorTree& dominators(std::size_t strength, TraceProgress& progress);
  ReferrerIndex& referrers() { return referrers_.get(graph()); }

 private:
  template <typename Part>
  class Lazy {
   public:
    Part& get(auto&&... arguments) {
      if (!built_) built_ = attemptTrace([&] { return &part_.emplace(arguments...); });
      return *spi::orThrow(*built_);
    }
    /// Returns whether it had been built.
    bool drop() {
      part_.reset();
      return std::exchange(built_, std::nullopt).has_value();
    }

   private:
    std::optional<Part> part_;
    std::optional<Result<Part*>> built_;
  };

  HeapSource source_;
  Lazy<ObjectGraph> graph_;
  Lazy<HeapTrace> trace_;
  std::array<Lazy<RetentionGraph>, HeapTrace::kStrengths.size()> retention_;
  std::array<Lazy<DominatorTree>, HeapTrace::kStrengths.size()> dominators_;
  Lazy<ReferrerIndex> referrers_;
};

}  // namespace jdump::heap
