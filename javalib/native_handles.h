#pragma once

#include "jdump/crash_evidence.h"
#include "spi/objects.h"

namespace jdump::javalib {

/// Each of the object's `long` fields that could be an address, or a handle that was cleared.
std::vector<NativeHandle> nativeHandlesOf(const spi::Object& object);
/// The objects in its fields.
std::vector<Address> partsOf(const spi::Object& object);

}  // namespace jdump::javalib
