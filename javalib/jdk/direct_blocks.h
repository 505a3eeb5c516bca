#pragma once

#include <vector>

#include "spi/objects.h"

namespace jdump::javalib {

/// What the JDK has taken from malloc() for direct buffers and has yet to free, in no order. That
/// of a foreign-memory arena is left out.
std::vector<spi::AddressRange> directBlocksOf(const spi::Heap& heap);

bool isOutOfMemoryError(const spi::Class& type);
/// Whether the JDK made that OutOfMemoryError as it refused a direct buffer.
bool isForDirectMemory(const spi::Object& error);

}  // namespace jdump::javalib
