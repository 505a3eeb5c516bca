#pragma once

#include <unordered_map>

#include "jdump/heap.h"
#include "spi/objects.h"

namespace jdump::runtime {

/// Adds up a histogram.
class HistogramBuilder {
 public:
  void count(const spi::Class& type, std::uint64_t instances, std::uint64_t bytes) {
    Totals& totals = totals_[&type];
    totals.instances += instances;
    totals.bytes += bytes;
  }

  /// For a stretch of the heap that could not be read.
  void skip(std::uint64_t bytes, const Problem& why);
  /// The reason that was given to the first call of skip().
  const std::optional<Problem>& failure() const { return failure_; }

  /// Throws if nothing could be read.
  Histogram histogram() const;

 private:
  struct Totals {
    std::uint64_t instances = 0;
    std::uint64_t bytes = 0;
  };

  std::unordered_map<const spi::Class*, Totals> totals_;
  std::uint64_t skippedBytes_ = 0;
  std::optional<Problem> failure_;
};

}  // namespace jdump::runtime
