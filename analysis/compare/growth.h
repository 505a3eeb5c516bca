#pragma once

#include "analysis/compare/series.h"

namespace jdump::analysis {

/// Something of which the last dump has clearly more than the first.
struct Growth {
  enum class Kind {
    Threads,
    Queue,
    Heap,
    Metaspace,
    DirectMemory,
    Class,
    Holder,
    Area,
    NativeOwner
  };

  Kind kind;
  /// The pattern of the threads' or the workers' names, the class, the holder, the area of the
  /// process, or whose blocks of malloc() they are.
  std::string name;
  /// Threads, tasks, or else bytes.
  std::uint64_t from = 0;
  std::uint64_t to = 0;
};

/// Classes and holders are compared only if both dumps have their heap, and `tracing` allows it.
std::vector<Growth> findGrowth(const Diagnosis& first, const Diagnosis& last, HeapTracing tracing);

}  // namespace jdump::analysis
