#include "api/live_jvm.h"

#include <algorithm>

#include "util/text.h"

namespace jdump {

// A debugger maps that file too, but only to read it.
bool isLibjvm(const readers::live::Mapping& mapping) {
  return mapping.isExecutable && util::fileNameOf(mapping.path).starts_with("libjvm.so");
}

readers::live::LiveProcess openLiveJvm(readers::live::TaskId id) {
  readers::live::LiveProcess process(id);
  const std::vector<readers::live::Mapping> mappings = process.readMappings();
  const auto library = std::ranges::find_if(mappings, isLibjvm);
  if (library == mappings.end())
    throw spi::Failure(
        {ProblemKind::Unavailable,
         fmt::format("it is no JVM: \"{}\" has not loaded libjvm.so", process.name()),
         "if it is a script that starts one, name its child; jdump-analyze ps lists them"});
  process.requireReadable(library->range.begin);
  return process;
}

}  // namespace jdump
