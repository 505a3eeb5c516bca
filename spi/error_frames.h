#pragma once

#include "jdump/stack.h"

namespace jdump::spi {

/// The frame, with `reportsError` set by its module and function. A core need not have a readable
/// VM, so the names of all VMs are known here.
NativeFrame withErrorRole(NativeFrame frame);

}  // namespace jdump::spi
