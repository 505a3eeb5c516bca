#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "jdump/stack.h"
#include "spi/objects.h"

// A frame's variables, as far as the class file format defines them.
namespace jdump::javalib {

struct Variable {
  std::uint32_t slot = 0;
  std::optional<std::string> name;
  std::string descriptor;

  bool isReference() const { return descriptor.starts_with('L') || descriptor.starts_with('['); }
  /// It takes two slots.
  bool isWide() const { return descriptor == "J" || descriptor == "D"; }
};

/// `this` and the parameters, which is all that is known of a method without a table of locals.
std::vector<Variable> parametersOf(const JavaMethod& method, bool isStatic);

LocalVariable withoutValue(const Variable& variable, LocalVariable::Status status);
/// `bits` are a primitive's, or else an object's address. Throws if no object lies there.
LocalVariable withValue(const spi::Heap& heap, const Variable& variable, std::uint64_t bits);

}  // namespace jdump::javalib
