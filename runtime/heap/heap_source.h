#pragma once

#include <functional>
#include <memory>

#include "runtime/threads/thread_registry.h"
#include "spi/jvm.h"

namespace jdump::runtime {

/// How the work on a whole heap is to be done.
struct TraceOptions {
  std::size_t threads = 1;
  std::function<void(double)> onProgress = {};
  /// Another reading of the same core, in which the heap is traced. A slim core is made of
  /// what this reading touches, and that must not be the heap.
  const backend::Runtime* twin = nullptr;
};

class ObjectGraph;

/// All that it takes to go through the whole heap.
struct HeapSource {
  /// The one graph of the dump, which reads its classes and roots only once. It is made at the
  /// first call. Throws if the heap cannot be traced.
  ObjectGraph& graph() const;

  const spi::Process& process;
  const spi::Jvm& jvm;
  const ThreadRegistry& threads;
  TraceOptions options;
  mutable std::shared_ptr<ObjectGraph> madeGraph = {};
};

}  // namespace jdump::runtime
