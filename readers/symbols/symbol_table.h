#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "jdump/result.h"

namespace jdump::readers {

/// A module's functions by address, from all of its tables.
class SymbolTable {
 public:
  struct Symbol {
    Address address = 0;
    std::uint64_t size = 0;
    /// The text must outlive the table.
    const char* name = nullptr;
    /// ELF's binding and type.
    std::uint8_t info = 0;
    bool isFromDebugFile = false;
  };

  const char* keep(std::string name) { return names_.emplace_back(std::move(name)).c_str(); }
  /// Ignores all but functions that have a size.
  void add(const Symbol& symbol);
  /// Null unless a function covers that very address. Of several names, it picks the one that
  /// programs use.
  const Symbol* covering(Address address);

 private:
  std::vector<Symbol> symbols_;
  std::deque<std::string> names_;
  bool isSorted_ = true;
};

}  // namespace jdump::readers
