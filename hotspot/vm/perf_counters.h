#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "hotspot/vm/vm.h"

namespace jdump::hotspot {

/// The numbers that jstat shows. The look-ups throw if the VM keeps no counters, or they were not
/// dumped, and give none for a counter that the VM lacks.
class PerfCounters {
 public:
  explicit PerfCounters(const Vm& vm) : vm_(vm) {}

  std::optional<std::int64_t> number(const std::string& name);
  std::optional<std::string> text(const std::string& name);

 private:
  std::optional<Address> dataOf(const std::string& name);

  const Vm& vm_;
  /// The entries that have been scanned so far, by name.
  std::unordered_map<std::string, Address> entries_;
  Address next_ = 0;
};

}  // namespace jdump::hotspot
