#include "readers/cpu/architectures.h"

namespace jdump::readers {

const spi::Architecture* findArchitecture(std::uint16_t elfMachine) {
  for (const spi::Architecture* architecture : {&x8664Architecture(), &aarch64Architecture()}) {
    if (architecture->elfMachine == elfMachine) return architecture;
  }
  return nullptr;
}

}  // namespace jdump::readers
