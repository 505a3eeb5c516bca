#include "spi/process.h"

namespace jdump::spi {

MachineState Process::topFrame(const ImageThread& thread) const {
  MachineState frame{.registers = {}, .interrupted = true};
  const auto slots = architecture().statusRegisters;
  for (std::size_t i = 0; i < slots.size(); ++i) {
    if (slots[i].dwarfNumber) frame.registers.at(*slots[i].dwarfNumber) = thread.registers[i].value;
  }
  return frame;
}

}  // namespace jdump::spi
