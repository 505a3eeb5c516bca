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

ModuleOwner ownerOf(const spi::Module& module, const spi::Process& process) {
  const std::string& path = module.facts().path;
  const std::string_view name = util::fileNameOf(path);
  if (util::startsWithAny(name, {"libjvm.", "libj9", "libomr", "libjclse"})) return ModuleOwner::Vm;
  if (util::startsWithAny(name, {"libc.", "libc-", "libm.", "libm-", "libdl", "librt", "libpthread",
                                 "ld-", "libstdc++", "libgcc_s", "libz.", "libnss_", "libresolv",
                                 "libjemalloc", "libtcmalloc", "[vdso]"}))
    return ModuleOwner::System;
  const spi::Module* launcher = findModule(process, {"libjli."});
  const std::string installed = launcher != nullptr ? launcher->facts().path : "";
  const std::size_t home = std::min(installed.rfind("/jre/lib/"), installed.rfind("/lib/"));
  const bool isInJdk = home != std::string::npos && path.starts_with(installed.substr(0, home + 1));
  return isInJdk || name == "java" ? ModuleOwner::Jdk : ModuleOwner::Program;
}

}  // namespace jdump::runtime
