#pragma once

#include "spi/process.h"

namespace jdump::hotspot {

class Reader final : public spi::RuntimeReader {
 public:
  std::unique_ptr<backend::Runtime> read(spi::Process& process) const override;
};

}  // namespace jdump::hotspot
