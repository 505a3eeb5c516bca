#include "spi/architecture.h"

namespace jdump::spi {

const Architecture* findArchitecture(std::uint16_t elfMachine) {
  for (const Architecture* architecture : {&x8664()}) {
    if (architecture->elfMachine == elfMachine) return architecture;
  }
  return nullptr;
}

}  // namespace jdump::spi
