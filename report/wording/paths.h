#pragma once

#include <string>
#include <vector>

#include "jdump/memory.h"

// Holders and paths in the source's words. What each returns is safe for a terminal.
namespace jdump::report {

/// "static Registry.SESSIONS → ConcurrentHashMap of 212,044 entries → Session".
std::string describe(const Path& path);
/// Its path, and on from there to what takes most of its memory. A group that the path does not
/// hold alone comes before the path.
std::string describe(const Holder& holder);
/// "also kept by static Registry.RECENT → ArrayDeque of 212,044 entries", for each other path.
std::vector<std::string> otherPathsText(const Holder& holder);
/// Those lines, and one for each of its large parts that describe() does not go on to.
std::vector<std::string> detailsOf(const Holder& holder);
/// "212,044 × byte[] in Session.cart".
std::string describe(const HeldObjects& objects);
/// "466 MiB", or "1,204 classes".
std::string amountText(const Holder& holder, bool countsClasses);

}  // namespace jdump::report
