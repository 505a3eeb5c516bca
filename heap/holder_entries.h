#pragma once

#include "heap/path_builder.h"

namespace jdump::heap {

/// Fills in Holder::keys and Holder::entries, if the holder is one collection.
void describeEntries(ObjectGraph& graph, Holder& holder);

}  // namespace jdump::heap
