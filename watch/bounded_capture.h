#pragma once

#include <sys/resource.h>

#include <mutex>

#include "analysis/diagnosis.h"
#include "api/capture.h"

namespace jdump::watch {

/// While it lives, this process fails to allocate before it could get the JVM's container killed.
/// There is one at a time.
class MemoryBound {
 public:
  MemoryBound();
  MemoryBound(const MemoryBound&) = delete;
  MemoryBound& operator=(const MemoryBound&) = delete;
  ~MemoryBound();

 private:
  static inline std::mutex mutex;

  std::scoped_lock<std::mutex> lock_{mutex};
  rlimit before_{};
};

struct Capture {
  /// The bytes of a slim core.
  std::string core;
  std::shared_ptr<analysis::Diagnosis> diagnosis;
};

/// Captures and analyses the process under a MemoryBound. `heap` replaces that of `content`.
/// Throws.
Capture captureWithinBounds(const readers::live::LiveProcess& process, SlimOptions content,
                            HeapTracing heap, readers::live::Urgency urgency);

}  // namespace jdump::watch
