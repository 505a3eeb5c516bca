#include <fstream>
#include <map>

#include "api/live_jvm.h"
#include "javalib/jdk/launch.h"
#include "jdump/jdump.h"
#include "readers/live/process_list.h"
#include "util/text.h"

namespace jdump {
namespace {

namespace live = readers::live;

/// A JDK has the file "release" in its top folder, a few above the VM.
std::optional<std::string> releaseBeside(live::TaskId id, const std::filesystem::path& libjvm) {
  constexpr std::string_view kKey = "JAVA_VERSION=\"";
  constexpr int kMostLevels = 5;
  constexpr std::uintmax_t kLargestFile = 64 << 10;
  std::filesystem::path folder = libjvm.parent_path();
  for (int level = 0; level < kMostLevels; ++level, folder = folder.parent_path()) {
    const std::string path = live::pathInProc(id, "root" + (folder / "release").string());
    // It fails for what is no regular file, such as a pipe that would never open.
    if (std::error_code error; std::filesystem::file_size(path, error) > kLargestFile) continue;
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
      if (line.starts_with(kKey)) return line.substr(kKey.size(), line.rfind('"') - kKey.size());
    }
  }
  return std::nullopt;
}

// The JDK's tools, and programs that embed the VM, have arguments of their own.
std::string applicationOf(const live::ListedProcess& process) {
  const std::vector<std::string> words = process.arguments();
  const bool isLauncher = !words.empty() && util::fileNameOf(words.front()) == "java";
  return (isLauncher ? javalib::applicationAmong(std::span(words).subspan(1)) : std::nullopt)
      .value_or(process.name);
}

}  // namespace

// Only whoever may read a process may read its mappings.
std::optional<LiveJvm> asJvm(const live::ListedProcess& process) {
  const std::vector<live::Mapping> mappings =
      live::parseMappings(live::readProcFile(live::pathInProc(process.id, "maps")).value_or(""));
  const auto libjvm = std::ranges::find_if(mappings, isLibjvm);
  if (libjvm == mappings.end()) return std::nullopt;
  const bool isOpenJ9 = std::ranges::any_of(mappings, [](const live::Mapping& each) {
    return util::fileNameOf(each.path).starts_with("libj9vm");
  });
  const live::TaskId innerId = process.innerId();
  return LiveJvm{.processId = process.id,
                 .parentId = process.parent,
                 .innerId = innerId != process.id ? std::optional(innerId) : std::nullopt,
                 .application = applicationOf(process),
                 .vm = isOpenJ9 ? "OpenJ9" : "HotSpot",
                 .version = releaseBeside(process.id, libjvm->path),
                 .age = process.age(),
                 .residentBytes = process.residentBytes};
}

std::vector<LiveJvm> listJvms() {
  std::map<live::TaskId, live::TaskId> parents;
  std::vector<LiveJvm> jvms;
  for (const live::TaskId id : live::listProcessIds()) {
    const auto process = live::ListedProcess::read(id);
    if (!process) continue;
    parents.emplace(id, process->parent);
    if (auto jvm = asJvm(*process)) jvms.push_back(std::move(*jvm));
  }
  std::ranges::sort(jvms, {}, &LiveJvm::processId);
  for (LiveJvm& jvm : jvms) {
    // A number that was reused as the list was read could make a loop.
    live::TaskId above = jvm.parentId;
    for (std::size_t left = parents.size(); left > 0 && above != 0 && !jvm.startedBy; --left) {
      if (std::ranges::binary_search(jvms, above, {}, &LiveJvm::processId)) jvm.startedBy = above;
      above = parents[above];
    }
  }
  return jvms;
}

}  // namespace jdump
