#include "watch/jvm_logs.h"

#include <algorithm>
#include <thread>

#include "readers/live/process_list.h"

namespace jdump::watch {

namespace fs = std::filesystem;
namespace live = readers::live;

namespace {

// As HotSpot starts, it changes for a moment to the folder of its counters.
fs::path workingFolderOf(live::TaskId process) {
  constexpr int kMostTries = 200;
  for (int tries = 1;; ++tries) {
    std::error_code ignored;
    fs::path folder = fs::read_symlink(live::pathInProc(process, "cwd"), ignored);
    if (tries == kMostTries || !folder.filename().string().starts_with("hsperfdata_"))
      return folder;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace

JvmLogs::JvmLogs(const LiveJvm& jvm)
    : pid_(std::to_string(jvm.innerId.value_or(jvm.processId))),
      isOpenJ9_(jvm.vm == "OpenJ9"),
      start_(fs::file_time_type::clock::now() - std::chrono::seconds(1)) {
  folders_ = {workingFolderOf(jvm.processId), "/tmp"};
  for (const std::string& word : live::ListedProcess{.id = jvm.processId, .name = ""}.arguments()) {
    if (!word.starts_with("-XX:ErrorFile=") && !word.starts_with("-XX:HeapDumpPath=")) continue;
    std::string path = word.substr(word.find('=') + 1);
    if (const std::size_t at = path.find("%p"); at != std::string::npos) path.replace(at, 2, pid_);
    files_.push_back(folders_.front() / path);
    folders_.push_back(files_.back());
  }
}

std::vector<fs::path> JvmLogs::find() const {
  std::vector<fs::path> found = files_;
  std::error_code error;
  for (const fs::path& folder : folders_) {
    found.push_back(folder / ("hs_err_pid" + pid_ + ".log"));
    found.push_back(folder / ("java_pid" + pid_ + ".hprof"));
    if (!isOpenJ9_) continue;
    // As in javacore.20270104.163000.1234.0002.txt.
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
      const std::string name = entry->path().filename();
      if (name.starts_with("javacore.") && entry->path().stem().stem().extension() == '.' + pid_)
        found.push_back(entry->path());
    }
  }
  std::erase_if(found, [&](const fs::path& each) {
    return !is_regular_file(symlink_status(each, error)) || last_write_time(each, error) < start_;
  });
  std::ranges::sort(found, {}, [](const fs::path& each) {
    return std::pair(each.extension() == ".hprof", each);
  });
  return found;
}

}  // namespace jdump::watch
