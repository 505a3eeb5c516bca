#pragma once

#include <unordered_map>

#include "hotspot/methods.h"
#include "hotspot/symbols.h"
#include "javalib/locals.h"
#include "javalib/synchronized_blocks.h"

namespace jdump::hotspot {

/// Which variables and synchronized blocks a method has at each of its bytecodes.
class MethodScopes {
 public:
  MethodScopes(const Vm& vm, const Symbols& symbols) : vm_(vm), symbols_(symbols) {}

  void addLocals(const Method& method, StackFrame& frame,
                 const javalib::Variables::Reader& read) const;
  void addLockLines(const Method& method, StackFrame& frame) const;

 private:
  javalib::Variables readVariables(const Method& method) const;

  const Vm& vm_;
  const Symbols& symbols_;
  mutable std::unordered_map<const Method*, std::optional<javalib::Variables>> variables_;
  mutable std::unordered_map<const Method*, std::optional<javalib::SynchronizedBlocks>> blocks_;
};

}  // namespace jdump::hotspot
