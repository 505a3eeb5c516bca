#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "jdump/memory.h"

// The wording on the whole process's memory that a terminal and a page share.
namespace jdump::report {

/// Its size, the part that matters and what to do. Empty unless its size is known.
std::vector<std::string> accountLines(const MemoryUse& use);
/// What more than its resident size is known of an area: "28 MiB in use of 96 MiB".
std::string areaText(const MemoryArea& area, const MemoryUse& use);
/// "31 threads of at most 4,096; 12 open files of at most 1,024".
std::string quotasText(const ProcessSize& size);

void writeProcessAccount(const MemoryUse& use, std::ostream& out);
void writeAreas(const MemoryUse& use, std::ostream& out);
void writeAllocator(const MemoryUse& use, std::ostream& out);

}  // namespace jdump::report
