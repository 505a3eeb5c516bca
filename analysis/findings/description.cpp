#include "analysis/findings/description.h"

#include <fmt/core.h>

namespace jdump::analysis {

DataRecord dataOf(const JavaObject& object) {
  const auto classField = [](std::string_view key, std::optional<JavaClass> type) {
    return type ? DataField{key, type->name()} : DataField{key, {}};
  };
  return {{"address", fmt::format("{:#x}", object.address())},
          classField("class", object.javaClass()),
          classField("represents", object.representedClass())};
}

}  // namespace jdump::analysis
