#pragma once

#include "jdump/dump.h"

namespace jdump {

struct AnalysisOptions final {
  // These three are as the command's options of the same names.
  HeapTracing heap = HeapTracing::Auto;
  bool locks = false;
  bool secrets = false;
  /// If false, only threads, locks and cycles are found, which needs no walk of every stack. That
  /// is all that the format "jstack" shows, and no other format can then be written.
  bool verdict = true;
};

/// The part of a report that the command of that name shows.
enum class ReportContent { Threads, Deadlocks, Info, Summary };

}  // namespace jdump
