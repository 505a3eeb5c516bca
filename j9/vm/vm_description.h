#pragma once

#include "j9/vm/vm.h"

namespace jdump::j9 {

/// Does not throw: what cannot be read is left out.
RuntimeDescription describeVm(const Vm& vm);

/// From the VM's service level and its arguments, as a javacore has them too.
RuntimeDescription describeVm(const std::optional<std::string>& serviceLevel,
                              const std::vector<std::string>& arguments);

}  // namespace jdump::j9
