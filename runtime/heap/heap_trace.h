#pragma once

#include <functional>
#include <vector>

#include "runtime/heap/marking.h"

namespace jdump::runtime {

/// Throws, with the figures, unless this process may use that much memory.
void requireMemory(std::uint64_t bytes);
/// For a trace that ran out of memory all the same.
Problem outOfMemory();

/// Whether the root is certain, and in a frame that is not the JDK's.
bool isVariableOfProgram(const spi::Root& root);

struct TraceRoot {
  PathStep::Via via;
  Address object = 0;
  /// Null for what a weak edge leads to.
  const spi::Root* root = nullptr;
};

/// One step of a trace: some roots, and all that they lead to and that no earlier stage did.
struct TraceStage {
  enum class Kind { Roots, Guesses, Finalization, Soft, Weak };

  /// No collection can free its objects.
  bool isLive() const { return kind < Kind::Soft; }

  Kind kind;
  ReferenceStrength followed;
  std::vector<TraceRoot> roots;
  Marked marked;
};

/// Finds what is reachable, from the strongest roots to the weakest.
class HeapTrace {
 public:
  enum class Plan {
    /// All roots together, as retained sizes are defined.
    Together,
    /// Frames after the other roots. A thread that is adding to a static map has the map's table in
    /// a variable, and should not take the table's blame from the map.
    FramesLast,
    /// Without guesses, which may lead to a dead copy of an object.
    CertainOnly,
  };
  using StageVisitor = std::function<void(const TraceStage&)>;

  /// `passes` is how often the caller will go through the objects, with this trace.
  HeapTrace(ObjectGraph& graph, unsigned passes);

  /// `visit` is called when a stage is marked, and its objects are not yet `settled`.
  void run(Plan plan, const StageVisitor& visit = {});

  ObjectGraph& graph() const { return graph_; }
  const Marks& marks() const { return marks_; }
  TraceProgress& progress() { return progress_; }
  /// Of all stages.
  const Marked& marked() const { return all_; }
  /// Why objects may be missing.
  std::vector<Problem> problems() const;
  /// Shows `visit` each object that was seen, by address, until it returns false.
  void forEachObject(const std::function<bool(const GraphObject&)>& visit);

 private:
  void runStage(TraceStage stage, const StageVisitor& visit);
  std::vector<TraceRoot> takeReferents(PathStep::Via via,
                                       const std::function<bool(const WeakEdge&)>& isWanted);

  ObjectGraph& graph_;
  Marks marks_;
  TraceProgress progress_;
  Marked all_;
};

/// Throws at once if the machine lacks the memory for them.
Marks marksFor(const HeapBytes& bytes);

}  // namespace jdump::runtime
