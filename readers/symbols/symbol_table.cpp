#include "readers/symbols/symbol_table.h"

#include <llvm/BinaryFormat/ELF.h>

#include <algorithm>
#include <string_view>
#include <tuple>

namespace jdump::readers {
namespace {

auto obscurity(const SymbolTable::Symbol& symbol) {
  const std::string_view name = symbol.name;
  return std::tuple(symbol.isFromDebugFile, symbol.info >> 4 == llvm::ELF::STB_LOCAL,
                    name.find_first_not_of('_'), symbol.info >> 4 == llvm::ELF::STB_WEAK,
                    name.size(), name);
}

}  // namespace

void SymbolTable::add(const Symbol& symbol) {
  if ((symbol.info & 0xf) != llvm::ELF::STT_FUNC || symbol.size == 0) return;
  symbols_.push_back(symbol);
  isSorted_ = false;
}

const SymbolTable::Symbol* SymbolTable::covering(Address address) {
  if (!isSorted_) {
    std::sort(symbols_.begin(), symbols_.end(),
              [](const Symbol& a, const Symbol& b) { return a.address < b.address; });
    isSorted_ = true;
  }
  const auto above = std::partition_point(symbols_.begin(), symbols_.end(),
                                          [&](const Symbol& s) { return s.address <= address; });
  const Symbol* best = nullptr;
  for (auto alias = std::make_reverse_iterator(above);
       alias != symbols_.rend() && alias->address == std::prev(above)->address; ++alias) {
    if (address - alias->address < alias->size &&
        (best == nullptr || obscurity(*alias) < obscurity(*best)))
      best = &*alias;
  }
  return best;
}

}  // namespace jdump::readers
