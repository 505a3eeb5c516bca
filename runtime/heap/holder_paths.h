#pragma once

#include "runtime/heap/node_group.h"
#include "runtime/heap/path_builder.h"

namespace jdump::runtime {

/// The holder that the group is, with its sizes, its paths and its names, but not its contents.
///
/// A step has the number of objects that the members' paths have there, so that no one thread or
/// object is charged with what its fellows hold.
Holder holderOf(const RetentionGraph& retention, PathBuilder& paths, const NodeGroup& group);

}  // namespace jdump::runtime
