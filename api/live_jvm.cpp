#include "api/live_jvm.h"

#include <algorithm>

#include "util/text.h"

namespace jdump {

readers::live::LiveProcess openLiveJvm(readers::live::TaskId id) {
  readers::live::LiveProcess process(id);
  const auto isLibjvm = [](const readers::live::Mapping& each) {
    return util::fileNameOf(each.path).starts_with("libjvm.so");
  };
  if (std::ranges::none_of(process.readMappings(), isLibjvm))
    throw spi::Failure(
        {ProblemKind::Unavailable,
         fmt::format("it is no JVM: \"{}\" has not loaded libjvm.so", process.name()),
         "if it is a script that starts one, name its child; pgrep -a java lists them"});
  return process;
}

}  // namespace jdump
