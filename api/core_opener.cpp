#include "api/core_opener.h"

#include <fmt/chrono.h>

#include "hprof/catalog.h"
#include "hprof/heap_image.h"
#include "readers/elf/blank_core.h"
#include "util/parallel.h"

namespace jdump::api {

CoreOpener::CoreOpener(Input input, const OpenOptions& options)
    : input_(std::move(input)),
      search_{options.sysroot, options.jdk},
      source_{.owner = input_.file, .file = input_.file->bytes(), .onDisk = input_.file.get()} {
  if (input_.format.kind != DumpKind::HeapDump) return;
  const auto provide = [&](std::span<const spi::AddressRange> ranges) {
    source_ = {};
    const auto blank = std::make_shared<readers::BlankCore>(ranges);
    source_ = {blank, blank->file()};
    return blank->memory();
  };
  hprof::HeapImage image =
      hprof::layOutHeap(input_.file->bytes(), provide,
                        options.threads != 0 ? options.threads : util::usefulThreads());
  sections_.emplace(hprof::Catalog::kSection, std::move(image.catalog));
  const std::time_t seconds = image.time.count() / 1000;
  if (std::tm time{}; seconds > 0 && gmtime_r(&seconds, &time) != nullptr)
    input_.lastWritten = fmt::format("{:%FT%T}.{:03}Z", time, image.time.count() % 1000);
}

std::unique_ptr<readers::Core> CoreOpener::open(const readers::Lookups* earlierLookups) const {
  auto core = readers::Core::open(source_, search_, earlierLookups);
  core->sections().insert(sections_.begin(), sections_.end());
  return core;
}

}  // namespace jdump::api
