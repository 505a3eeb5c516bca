#pragma once

#include <unordered_map>

#include "jdump/stack.h"

namespace jdump::report {

/// Caches a value for each place in the code, since a million frames have only a few places.
template <typename Value>
class LocationCache {
 public:
  const Value& at(const JavaLocation& location, const auto& workOut) {
    const auto known = values_.find(location);
    return known != values_.end() ? known->second
                                  : values_.emplace(location, workOut(location)).first->second;
  }

 private:
  struct Hash {
    std::size_t operator()(const JavaLocation& location) const {
      return location.method.id() ^ static_cast<std::size_t>(location.line.value_or(0)) << 48;
    }
  };

  struct Same {
    bool operator()(const JavaLocation& a, const JavaLocation& b) const {
      return a.method == b.method && a.bci == b.bci && a.line == b.line;
    }
  };

  std::unordered_map<JavaLocation, Value, Hash, Same> values_;
};

}  // namespace jdump::report
