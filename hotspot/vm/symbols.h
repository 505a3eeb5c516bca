#pragma once

#include <cstdint>
#include <string>

#include "hotspot/vm/vm.h"

namespace jdump::hotspot {

/// The VM's interned names, and the constant pools that refer to them.
class Symbols {
 public:
  explicit Symbols(const Vm& vm) : vm_(vm) {}

  std::string text(Address symbol) const;
  /// For a text in ASCII.
  bool equals(Address symbol, std::string_view text) const;
  std::string inPool(Address pool, std::uint64_t index) const;
  /// One of the names that the VM itself uses.
  std::string builtIn(std::uint64_t id) const;

 private:
  const Vm& vm_;
  Member length_ = vm_.tables.member("Symbol::_length");
  Member body_ = vm_.tables.member("Symbol::_body");
  Member poolLength_ = vm_.tables.member("ConstantPool::_length");
  Address poolHeaderSize_ = vm_.tables.size("ConstantPool");
};

}  // namespace jdump::hotspot
