#pragma once

#include "j9/vm/vm.h"

namespace jdump::j9 {

/// Whether the collector has stopped all threads.
bool isCollecting(const Vm& vm);

/// Whether it is sliding objects together, which leaves no record of where each one went.
bool isCompacting(const Vm& vm);

}  // namespace jdump::j9
