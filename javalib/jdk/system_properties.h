#pragma once

#include "spi/objects.h"

namespace jdump::javalib {

/// As they were at the dump, with those that the program has set. Throws.
std::vector<Setting> systemPropertiesOf(const spi::Heap& heap);

}  // namespace jdump::javalib
