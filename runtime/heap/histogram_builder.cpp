#include "runtime/heap/histogram_builder.h"

#include <algorithm>
#include <tuple>

#include "spi/failure.h"

namespace jdump::runtime {

void HistogramBuilder::skip(std::uint64_t bytes, const Problem& why) {
  skippedBytes_ += bytes;
  if (!failure_) failure_ = why;
}

Histogram HistogramBuilder::histogram() const {
  if (totals_.empty() && failure_) throw spi::Failure(*failure_);
  Histogram histogram{.skippedBytes = skippedBytes_};
  for (const auto& [type, totals] : totals_) {
    histogram.classes.push_back({JavaClass(type->record()), totals.instances, totals.bytes});
  }
  std::sort(histogram.classes.begin(), histogram.classes.end(),
            [](const ClassCount& a, const ClassCount& b) {
              return std::tie(b.bytes, a.type.name(), a.instances) <
                     std::tie(a.bytes, b.type.name(), b.instances);
            });
  if (failure_) {
    Problem& problem = histogram.problems.emplace_back(*failure_);
    problem.message = fmt::format("{} bytes of the heap could not be counted: {}", skippedBytes_,
                                  problem.message);
  }
  return histogram;
}

}  // namespace jdump::runtime
