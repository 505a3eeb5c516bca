#pragma once

#include <map>
#include <memory>
#include <vector>

#include "readers/elf_module.h"
#include "spi/process.h"

namespace jdump::readers {

/// Unwinds by the .eh_frame tables in the process's memory. The one user of libdw.
class CfiUnwinder final : public spi::NativeUnwinder {
 public:
  CfiUnwinder(const spi::Architecture& architecture, const spi::Memory& memory,
              const std::vector<std::unique_ptr<ElfModule>>& modules);
  ~CfiUnwinder() override;

  std::optional<spi::NativeFrame> caller(const spi::NativeFrame& frame) const override;

 private:
  class Tables;

  const Tables& tablesAt(Address pc) const;

  const spi::Architecture& architecture_;
  const spi::Memory& memory_;
  const std::vector<std::unique_ptr<ElfModule>>& modules_;
  mutable std::map<const ElfModule*, std::unique_ptr<Tables>> tables_;
};

}  // namespace jdump::readers
