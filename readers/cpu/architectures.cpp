#include "readers/cpu/architectures.h"

#include "readers/elf/elf.h"
#include "readers/files/mapped_file.h"

namespace jdump::readers {

const spi::Architecture* findArchitecture(std::uint16_t elfMachine) {
  for (const spi::Architecture* architecture : {&x8664Architecture(), &aarch64Architecture()}) {
    if (architecture->elfMachine == elfMachine) return architecture;
  }
  return nullptr;
}

const spi::Architecture* ownArchitecture() {
  return findArchitecture(elf::readHeaders(MappedFile("/proc/self/exe").bytes()).machine);
}

}  // namespace jdump::readers
