#pragma once

#include <vector>

#include "j9/threads.h"

namespace jdump::j9 {

std::vector<OwnedSynchronizer> findOwnedSynchronizers(const Threads& threads);

}  // namespace jdump::j9
