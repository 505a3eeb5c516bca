#pragma once

#include <map>
#include <memory>
#include <unordered_map>
#include <vector>

#include "readers/elf/elf_module.h"
#include "readers/unwind/tableless_unwinder.h"
#include "spi/process.h"

namespace jdump::readers {

/// Unwinds by the .eh_frame tables in the process's memory, or else by the .debug_frame of a
/// module's files, through libdw. It guesses where there are none.
class CfiUnwinder final : public spi::NativeUnwinder {
 public:
  CfiUnwinder(const spi::Architecture& architecture, const spi::Memory& memory,
              Address signatureBits, const std::vector<std::unique_ptr<ElfModule>>& modules,
              Lookups& lookups, bool mayGuess);
  ~CfiUnwinder() override;

  std::optional<spi::MachineState> caller(const spi::MachineState& frame) const override;

 private:
  class Tables;

  const Tables& tablesAt(Address pc) const;
  std::optional<UnwindRules> rulesFromFiles(Address pc) const;
  const Result<UnwindRules>& rulesAt(Address pc) const;

  const spi::Architecture& architecture_;
  const spi::Memory& memory_;
  Address signatureBits_;
  const std::vector<std::unique_ptr<ElfModule>>& modules_;
  Lookups& lookups_;
  bool mayGuess_;
  TablelessUnwinder tableless_{architecture_, memory_, signatureBits_};
  mutable std::map<const ElfModule*, Result<std::unique_ptr<Tables>>> tables_;
  mutable std::unordered_map<Address, Result<UnwindRules>> rules_;
};

}  // namespace jdump::readers
