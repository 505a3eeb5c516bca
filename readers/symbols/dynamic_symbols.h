#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "readers/symbols/symbol_table.h"
#include "spi/memory.h"

namespace jdump::readers {

/// The symbols that a module exports, as they lie in the process's memory. Every function may
/// throw.
class DynamicSymbols {
 public:
  /// `dynamic` is the address of the module's dynamic section.
  DynamicSymbols(const spi::Memory& memory, Address dynamic, Address base, Address bias);

  std::optional<Address> find(std::string_view name) const;
  void addFunctionsTo(SymbolTable& table) const;

 private:
  std::vector<std::uint32_t> gnuChain(std::uint32_t bucket) const;
  std::vector<std::uint32_t> sysvChain(std::uint32_t bucket) const;
  /// The addresses of the defined symbols in a bucket of the hash table.
  std::vector<Address> symbolsIn(std::uint32_t bucket) const;
  std::uint32_t bucketCount() const;
  std::string nameOf(Address symbol) const;

  const spi::Memory& memory_;
  Address bias_;
  Address symbols_ = 0;
  Address names_ = 0;
  Address gnuTable_ = 0;
  Address sysvTable_ = 0;
};

}  // namespace jdump::readers
