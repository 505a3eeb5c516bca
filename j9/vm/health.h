#pragma once

#include "j9/vm/vm.h"
#include "jdump/health.h"

namespace jdump::j9 {

/// Does not throw.
Health readHealth(const Vm& vm);

}  // namespace jdump::j9
