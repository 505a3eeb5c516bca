#pragma once

#include "spi/runtime.h"

namespace jdump::j9 {

class Reader final : public spi::RuntimeReader {
 public:
  std::unique_ptr<spi::Runtime> read(spi::Process& process) const override;
};

}  // namespace jdump::j9
