#pragma once

#include <vector>

#include "j9/vm/vm.h"
#include "spi/objects.h"

namespace jdump::j9 {

/// A J9Class's own fields, with the named ones that the VM adds. `super` is 0 for Object. The VM
/// records no offsets, so they are worked out. Throws unless they add up to the class's size.
std::vector<spi::Field> layOutFields(const Vm& vm, Address type, Address super);

}  // namespace jdump::j9
