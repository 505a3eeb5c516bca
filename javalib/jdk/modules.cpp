#include "javalib/jdk/modules.h"

#include "javalib/jdk/strings.h"

namespace jdump::javalib {

std::optional<spi::Object> moduleOf(const spi::Object& mirror) {
  const spi::Object type = mirror.expect("java.lang.Class");
  return type.has("module") ? type.reference("module") : std::nullopt;
}

std::optional<JavaModule> describeModule(const spi::Object& module) {
  const auto name = stringField(module.expect("java.lang.Module"), "name");
  if (!name) return std::nullopt;
  const auto version = module.required("descriptor").reference("version");
  return JavaModule{*name, version ? stringField(*version, "version") : std::nullopt};
}

}  // namespace jdump::javalib
