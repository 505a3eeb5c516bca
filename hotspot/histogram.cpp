#include "hotspot/histogram.h"

#include "hotspot/heap_trace.h"
#include "hotspot/heap_walk.h"
#include "spi/failure.h"

namespace jdump::hotspot {
namespace {

Histogram countReachable(const Threads& threads, Problem whyNotAll) {
  spi::Census census;
  auto lack = traceHeap(threads, [&](Address object, const Klass& klass) {
    census.count(klass, 1, threads.heap.sizeOf(object, klass));
  });
  Histogram histogram = census.histogram();
  histogram.scope = Histogram::Scope::Reachable;
  whyNotAll.message += ", so only the objects that threads and classes lead to are counted";
  histogram.problems.push_back(std::move(whyNotAll));
  if (lack) {
    lack->message = "some objects are missing: " + lack->message;
    histogram.problems.push_back(std::move(*lack));
  }
  return histogram;
}

}  // namespace

Histogram countObjects(const Threads& threads) {
  threads.vm.process.requireWhole("the heap");
  const Collector& collector = threads.heap.collector();
  // Half-way through a young collection, some objects are in two places.
  if (collector.isPausing && !collector.mayBeCompacting)
    return countReachable(threads, {ProblemKind::Unavailable, "a collection was under way", ""});
  const auto census = spi::attempt([&] { return walkHeap(threads); });
  if (!census) return countReachable(threads, census.problem());
  Histogram histogram = census->histogram();
  if (collector.isPausing) {
    histogram.problems.push_back({ProblemKind::Unavailable,
                                  "a full collection was under way, so the objects that it had "
                                  "moved may be counted twice",
                                  ""});
  }
  return histogram;
}

}  // namespace jdump::hotspot
