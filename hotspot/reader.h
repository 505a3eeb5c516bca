#pragma once

#include "spi/runtime.h"

namespace jdump::hotspot {

class Reader final : public spi::RuntimeReader {
 public:
  std::unique_ptr<spi::Runtime> read(spi::Process& process) const override;
};

}  // namespace jdump::hotspot
