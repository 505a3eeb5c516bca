#include "runtime/native/modules.h"

#include "util/text.h"

namespace jdump::runtime {

const spi::Module* findModule(const spi::Process& process,
                              std::initializer_list<std::string_view> prefixes) {
  for (const spi::Module* module : process.modules()) {
    if (util::startsWithAny(util::fileNameOf(module->facts().path), prefixes)) return module;
  }
  return nullptr;
}

// The variables that begin as zeros follow the file's pages, in a mapping that is of no file. Linux
// may have merged another with it, so only as much is taken as the module's headers ask for.
std::vector<spi::AddressRange> staticDataOf(const spi::Module& module,
                                            std::span<const spi::Mapping> mappings) {
  std::vector<spi::AddressRange> ranges;
  const spi::AddressRange whole{module.facts().base, module.facts().end};
  for (auto each = std::ranges::upper_bound(mappings, whole.begin, {},
                                            [](const auto& mapping) { return mapping.range.end; });
       each != mappings.end() && each->range.begin < whole.end; ++each) {
    if (each->isWritable)
      ranges.push_back({each->range.begin, std::min(each->range.end, whole.end)});
  }
  return ranges;
}

}  // namespace jdump::runtime
