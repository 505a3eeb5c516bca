#pragma once

#include <string>
#include <vector>

#include "jdump/memory.h"

// The wording on memory that a terminal and a page share.
namespace jdump::report {

/// "466 MiB cannot be freed; 2.0 MiB more is held only weakly; 1,204 objects in all".
std::string reachableText(const ReachableHeap& heap);
/// "95% byte[] (212,044), 3% Session (212,044)".
std::string madeOfText(const Holder& holder);

struct HolderList {
  std::string_view title;
  const std::vector<Holder>* holders;
  /// What their amounts are parts of.
  std::uint64_t whole;
  bool countsClasses;
};
/// Those of the heap first. A list with no holder is left out.
std::vector<HolderList> holderListsOf(const MemoryUse& use);

}  // namespace jdump::report
