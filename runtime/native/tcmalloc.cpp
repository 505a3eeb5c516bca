#include "runtime/native/allocators.h"
#include "runtime/native/modules.h"

namespace jdump::runtime {

// Its page heap is a variable with no symbol. It has four counts in a row: what was taken from the
// system, what is free, what has gone back, and the first less the third. A free block on a page
// that is in use counts as used.
Allocator summarizeTcmalloc(const spi::Process& process, const spi::Module& library) {
  constexpr std::uint64_t kLeastTaken = 1 << 20;
  constexpr std::uint64_t kMostTaken = std::uint64_t{1} << 42;
  std::optional<Allocator> found;
  std::array<std::uint64_t, 4> words{};
  for (const spi::AddressRange& data : staticDataOf(library, process.mappings())) {
    forEachWord(process.memory().unrecorded(), data, [&](std::uint64_t word, Address /*at*/) {
      words = {words[1], words[2], words[3], word};
      const auto [taken, free, returned, committed] = words;
      if (!found && taken >= kLeastTaken && taken < kMostTaken && free < committed &&
          returned < taken && committed == taken - returned &&
          (taken | free | returned) % spi::kPageSize == 0)
        found = {"tcmalloc", committed - free, free};
    });
  }
  if (!found) spi::unavailable("this release of tcmalloc counts in a way that is not known");
  return *found;
}

}  // namespace jdump::runtime
