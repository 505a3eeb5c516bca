#include "watch/process_tree.h"

#include <unistd.h>

#include <algorithm>

#include "api/live_jvm.h"

namespace jdump::watch {

namespace live = readers::live;

ProcessTree::ProcessTree(TaskId root, std::string mark) : root_(root), mark_(std::move(mark)) {
  entries_[root] = {.isMember = true, .isSettled = root == getpid()};
  // What runs elsewhere already cannot have the mark.
  for (const TaskId id : live::listProcessIds()) {
    if (Entry* entry = add(id); entry != nullptr && !entry->isMember) entry->isSettled = true;
  }
}

// The file ends with the id that was given out last.
bool ProcessTree::hasAnyTaskBegun() {
  std::string load;
  std::getline(load_.seekg(0), load);
  const std::string latest = load.substr(load.rfind(' ') + 1);
  // A sandbox may give no number, or always 0.
  return std::exchange(latestTask_, latest) != latest || latest.size() <= 1;
}

/// Null if it has ended.
ProcessTree::Entry* ProcessTree::add(TaskId id) {
  if (const auto known = entries_.find(id); known != entries_.end()) return &known->second;
  const auto process = live::ListedProcess::read(id);
  if (!process) return nullptr;
  Entry& entry = entries_[id] = {process->parent};
  const Entry* parent = add(process->parent);
  entry.isMember = parent != nullptr && parent->isMember;
  if (entry.isMember) lastGrowth_ = Clock::now();
  return &entry;
}

// Any process may turn into a JVM, and then gets more threads. A child that a JVM has only forked
// has its mappings, but one thread.
std::optional<LiveJvm> ProcessTree::checkForJvm(TaskId id, Entry& entry) const {
  const auto process = live::ListedProcess::read(id);
  if (!process || process->threads == 1 || process->threads == entry.threads) return std::nullopt;
  entry.threads = process->threads;
  if (!entry.isMember) {
    const std::string variables =
        '\0' + live::readProcFile(live::pathInProc(id, "environ")).value_or("");
    entry.isMember = !mark_.empty() && variables.find('\0' + mark_ + '\0') != std::string::npos;
    // Its parent may have ended before it was seen.
    entry.isMember = entry.isMember || process->parent == root_;
  }
  auto jvm = entry.isMember ? asJvm(*process) : std::nullopt;
  entry.isSettled = jvm || !entry.isMember;
  return jvm;
}

std::vector<LiveJvm> ProcessTree::update() {
  std::vector<TaskId> ids = live::listProcessIds();
  std::ranges::sort(ids);
  std::erase_if(entries_,
                [&](const auto& each) { return !std::ranges::binary_search(ids, each.first); });
  std::vector<LiveJvm> found;
  for (const TaskId id : ids) {
    Entry* entry = add(id);
    if (entry == nullptr || entry->isSettled) continue;
    if (auto jvm = checkForJvm(id, *entry)) found.push_back(std::move(*jvm));
  }
  return found;
}

std::vector<TaskId> ProcessTree::members() const {
  std::vector<TaskId> ids;
  for (const auto& [id, entry] : entries_) {
    if (entry.isMember) ids.push_back(id);
  }
  return ids;
}

bool ProcessTree::isBelow(TaskId process, TaskId ancestor) const {
  // An id that has been used again could make a loop.
  for (std::size_t left = entries_.size(); left > 0 && entries_.contains(process); --left) {
    process = entries_.at(process).parent;
    if (process == ancestor) return true;
  }
  return false;
}

}  // namespace jdump::watch
