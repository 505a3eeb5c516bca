#include "api/live_jvm.h"

#include <algorithm>

#include "util/text.h"

namespace jdump {

readers::live::LiveProcess openLiveJvm(readers::live::TaskId id) {
  readers::live::LiveProcess process(id);
  const auto isLibjvm = [](const readers::live::Mapping& each) {
    return each.isReadable && util::fileNameOf(each.path).starts_with("libjvm.so");
  };
  const std::vector<readers::live::Mapping> mappings = process.readMappings();
  const auto library = std::ranges::find_if(mappings, isLibjvm);
  if (library == mappings.end())
    throw spi::Failure(
        {ProblemKind::Unavailable,
         fmt::format("it is no JVM: \"{}\" has not loaded libjvm.so", process.name()),
         "if it is a script that starts one, name its child; pgrep -a java lists them"});
  process.requireReadable(library->range.begin);
  return process;
}

}  // namespace jdump
