#include "runtime/heap/heap_trace.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <map>

namespace jdump::runtime {
namespace {

using Via = PathStep::Via;

constexpr const char* kMemoryHint = "run it on a larger machine, or with a higher limit";

std::uint64_t memoryLimit() {
  auto limit = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  if (rlimit data{}; getrlimit(RLIMIT_DATA, &data) == 0) limit = std::min(limit, data.rlim_cur);
  if (std::uint64_t container = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> container)
    limit = std::min(limit, container);
  return limit;
}

std::uint64_t bytesInUse(const ObjectGraph& graph) {
  const auto use = graph.source().jvm.health().heap;
  return use && use->isCurrent ? use->usedBytes : graph.bytes().words() * spi::kWordSize;
}

Via viaOf(JavaRoot::Kind kind) {
  switch (kind) {
    case JavaRoot::Kind::Class: return Via::Class;
    case JavaRoot::Kind::Thread: return Via::Thread;
    case JavaRoot::Kind::Frame: return Via::Local;
    case JavaRoot::Kind::Monitor: return Via::Monitor;
    case JavaRoot::Kind::JniGlobal:
    case JavaRoot::Kind::JniLocal: return Via::JniHandle;
    case JavaRoot::Kind::Vm: return Via::Vm;
    case JavaRoot::Kind::Finalization: return Via::Finalization;
  }
  return Via::Vm;
}

/// Of several roots of one object, the first in this order says the most.
enum class Rank { Class, Thread, Global, OwnFrame, OtherFrame, Guess, Finalization };

Rank rankOf(const spi::Root& root) {
  if (root.isGuess) return Rank::Guess;
  if (root.kind == JavaRoot::Kind::Finalization) return Rank::Finalization;
  if (root.kind == JavaRoot::Kind::Class) return Rank::Class;
  if (root.kind == JavaRoot::Kind::Thread) return Rank::Thread;
  if (!root.thread) return Rank::Global;
  return isVariableOfProgram(root) ? Rank::OwnFrame : Rank::OtherFrame;
}

void addUnreadable(const Unreadable::Tally& tally, std::string_view what,
                   std::vector<Problem>& out) {
  if (!tally.first) return;
  Problem& problem = out.emplace_back(tally.first->second);
  problem.message =
      fmt::format("some objects are missing, since {} {}: {}", tally.count, what, problem.message);
}

}  // namespace

bool isVariableOfProgram(const spi::Root& root) {
  return root.kind == JavaRoot::Kind::Frame && !root.isGuess && root.method &&
         !hasTrait(*root.method, Trait::OfJdk);
}

void requireMemory(std::uint64_t bytes) {
  if (const std::uint64_t limit = memoryLimit(); bytes > limit) {
    throw spi::Failure(
        {ProblemKind::Limit,
         fmt::format("tracing this heap takes at least {} MiB of memory, and only {} "
                     "MiB may be used here",
                     bytes >> 20, limit >> 20),
         kMemoryHint});
  }
}

Problem outOfMemory() {
  return {ProblemKind::Limit, "there is not enough memory here to trace this heap", kMemoryHint};
}

Marks marksFor(const HeapBytes& bytes) {
  requireMemory(Marks::bytesFor(bytes.words()));
  return Marks(bytes.words());
}

HeapTrace::HeapTrace(ObjectGraph& graph, unsigned passes)
    : graph_(graph),
      marks_(marksFor(graph.bytes())),
      progress_(graph.source().options.onProgress, passes * bytesInUse(graph)) {}

void HeapTrace::run(Plan plan, const StageVisitor& visit) {
  using Kind = TraceStage::Kind;
  using enum ReferenceStrength;
  std::map<Rank, std::vector<TraceRoot>> ranks;
  const std::vector<spi::Root>& roots = graph_.roots();
  // Backwards, so that a thread's oldest frame comes first: it is where the object was made.
  for (auto root = roots.rbegin(); root != roots.rend(); ++root) {
    ranks[rankOf(*root)].push_back({viaOf(root->kind), root->object, &*root});
  }
  std::vector<TraceRoot> together;
  for (const Rank rank :
       {Rank::Class, Rank::Thread, Rank::Global, Rank::OwnFrame, Rank::OtherFrame}) {
    together.insert(together.end(), ranks[rank].begin(), ranks[rank].end());
    if (rank == Rank::OtherFrame || (plan == Plan::FramesLast && rank >= Rank::Global))
      runStage({Kind::Roots, Strong, std::exchange(together, {}), {}}, visit);
  }
  if (plan != Plan::CertainOnly) runStage({Kind::Guesses, Strong, ranks[Rank::Guess], {}}, visit);

  std::vector<TraceRoot> dying = takeReferents(Via::Finalization, [&](const WeakEdge& edge) {
    return edge.strength == Finalizer &&
           spi::probe([&] {
             return javalib::isAwaitingFinalization({graph_.heap(), edge.from});
           }).value_or(false);
  });
  dying.insert(dying.end(), ranks[Rank::Finalization].begin(), ranks[Rank::Finalization].end());
  runStage({Kind::Finalization, Strong, std::move(dying), {}}, visit);
  const auto isSoft = [](const WeakEdge& edge) { return edge.strength == Soft; };
  runStage({Kind::Soft, Soft, takeReferents(Via::SoftReference, isSoft), {}}, visit);
  const auto isAny = [](const WeakEdge& /*edge*/) { return true; };
  runStage({Kind::Weak, Phantom, takeReferents(Via::WeakReference, isAny), {}}, visit);
}

std::vector<TraceRoot> HeapTrace::takeReferents(
    Via via, const std::function<bool(const WeakEdge&)>& isWanted) {
  std::vector<TraceRoot> referents;
  std::erase_if(all_.weakEdges, [&](const WeakEdge& edge) {
    if (marks_.has(&Marks::Group::seen, graph_.bytes().find(edge.target).index)) return true;
    const bool isTaken = isWanted(edge);
    if (isTaken) referents.push_back({via, edge.target});
    return isTaken;
  });
  std::ranges::sort(referents, {}, &TraceRoot::object);
  return referents;
}

void HeapTrace::runStage(TraceStage stage, const StageVisitor& visit) {
  GraphReader reader(graph_);
  std::vector<Address> addresses;
  std::erase_if(stage.roots, [&](const TraceRoot& root) {
    const HeapBytes::Place place = graph_.bytes().find(root.object);
    if (!place || root.object % spi::kWordSize != 0) return !reader.refuse(root.object);
    if (marks_.has(&Marks::Group::seen, place.index)) return true;
    marks_.groupOf(place.index).seen |= Marks::bitOf(place.index);
    marks_.groupOf(place.index).settled |= Marks::bitOf(place.index);
    addresses.push_back(root.object);
    return false;
  });
  if (!addresses.empty())
    stage.marked = markFrom(graph_, marks_, addresses, stage.followed, progress_);
  stage.marked.add({{}, 0, {}, reader.takeUnreadable()});
  // A guess, or a weak reference that a collection is clearing, may lead to what was an object.
  if (stage.kind == TraceStage::Kind::Guesses || !stage.isLive())
    stage.marked.unreadable.corrupt = {};
  all_.add(stage.marked);
  if (addresses.empty()) return;
  if (visit) visit(stage);
  for (Marks::Group& group : marks_.all()) {
    if (group.settled != group.seen) group.settled = group.seen;
  }
}

std::vector<Problem> HeapTrace::problems() const {
  std::vector<Problem> all = graph_.problems();
  addUnreadable(all_.unreadable.missing, "could not be read", all);
  addUnreadable(all_.unreadable.corrupt, "of the references led to no object", all);
  return all;
}

void HeapTrace::forEachObject(const std::function<bool(const GraphObject&)>& visit) {
  GraphReader reader(graph_);
  std::uint64_t firstIndex = 0;
  std::uint64_t unreported = 0;
  for (const Marks::Group& group : marks_.all()) {
    for (std::uint64_t bits = group.seen; bits != 0; bits &= bits - 1) {
      const auto index = firstIndex + static_cast<unsigned>(std::countr_zero(bits));
      const GraphObject object = reader.open(graph_.bytes().addressOf(index));
      if (object && !visit(object)) return;
      unreported += object.size;
    }
    firstIndex += 64;
    if (unreported >= TraceProgress::kStep) progress_.add(std::exchange(unreported, 0));
  }
}

}  // namespace jdump::runtime
