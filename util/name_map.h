#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

namespace jdump::util {

struct NameHash : std::hash<std::string_view> {
  using is_transparent = void;
};

/// A map from strings that can be searched with a string_view.
template <typename Value>
using NameMap = std::unordered_map<std::string, Value, NameHash, std::equal_to<>>;

}  // namespace jdump::util
