#pragma once

#include <functional>
#include <unordered_map>
#include <vector>

#include "hotspot/methods.h"
#include "hotspot/symbols.h"
#include "javalib/locals.h"

namespace jdump::hotspot {

/// Which variables a method has at each of its bytecodes.
class Variables {
 public:
  using Reader = std::function<LocalVariable(const javalib::Variable&)>;

  Variables(const Vm& vm, const Symbols& symbols) : vm_(vm), symbols_(symbols) {}

  /// Gives the frame those that are in scope. A Failure from `read` costs only that variable.
  void addLocals(const Method& method, StackFrame& frame, const Reader& read) const;

 private:
  struct Scoped {
    spi::AddressRange bytecodes;
    javalib::Variable variable;
  };

  std::vector<Scoped> decode(const Method& method) const;

  const Vm& vm_;
  const Symbols& symbols_;
  mutable std::unordered_map<const Method*, std::optional<std::vector<Scoped>>> variables_;
};

}  // namespace jdump::hotspot
