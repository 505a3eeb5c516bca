#pragma once

#include <cstddef>
#include <vector>

namespace jdump::analysis {

/// For each node, the nodes that it has an edge to.
using Graph = std::vector<std::vector<std::size_t>>;

/// The groups of nodes that lie on cycles with each other, ordered by their lowest nodes. Each
/// begins with its lowest node, and a plain cycle is in the order of its edges.
std::vector<std::vector<std::size_t>> findCycles(const Graph& graph);

Graph reversed(const Graph& graph);

}  // namespace jdump::analysis
