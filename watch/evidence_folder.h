#pragma once

#include <atomic>
#include <mutex>

#include "watch/record.h"
#include "watch/watch.h"

namespace jdump::watch {

/// Shows each record, and keeps it in --dir. Any thread may call it, and it throws nothing.
class EvidenceFolder {
 public:
  explicit EvidenceFolder(const WatchOptions& options) : options_(options) {}

  void keep(Record record);
  /// For what a healthy program may go through too, such as an error that a test provokes.
  void keepIfCommandFails(Record record);
  /// Tells, once for each `topic`, of something that could not be watched.
  void noteBlindSpot(const std::string& topic, const std::string& message);
  void finish(std::size_t jvms, bool hasCommandFailed);

  /// Whether the policy of --fail-on is met by those symptoms. If so, it stays met.
  bool trips(const std::set<analysis::Symptom>& symptoms, bool isIncomplete);
  bool hasTripped() const { return hasTripped_; }

 private:
  bool hasRoomFor(const Record& record) const;
  std::string saveFilesOf(const Record& record);
  void saveSummaries();
  void writeMarkdown(const analysis::Triage& triage, std::ostream& out) const;
  bool save(const std::string& name, const std::function<void(std::ostream&)>& write);

  const WatchOptions& options_;
  std::recursive_mutex mutex_;
  std::vector<analysis::Incident> incidents_;
  std::vector<std::string> screens_;
  std::vector<Record> pending_;
  std::map<std::string, std::string> blindSpots_;
  std::optional<std::size_t> jvms_;
  std::atomic<bool> hasTripped_ = false;
};

}  // namespace jdump::watch
