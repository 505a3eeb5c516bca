#pragma once

#include "jdump/heap.h"
#include "spi/objects.h"

namespace jdump::javalib {

/// Throws if no object lies there. A field that cannot be read costs only itself.
ObjectContents inspect(const spi::Heap& heap, Address address, std::size_t mostElements);

}  // namespace jdump::javalib
