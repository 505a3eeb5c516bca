#include "watch/evidence_folder.h"

#include <fmt/format.h>

#include <fstream>
#include <iostream>
#include <sstream>

#include "report/triage/triage.h"
#include "report/wording/escaping.h"
#include "report/wording/phrases.h"
#include "util/whole_file.h"

namespace jdump::watch {
namespace {

namespace fs = std::filesystem;

// docs/watch.md has these limits.
constexpr std::size_t kMostIncidents = 1000;
constexpr std::size_t kMostScreens = 20;
constexpr std::ptrdiff_t kMostOfOneBug = 3;
constexpr std::size_t kMostFiles = 100;
constexpr std::uintmax_t kMostBytes = 256 << 20;

/// Markdown shows an indented block as it is, whatever it holds.
void writeIndented(const std::string& text, std::ostream& out) {
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    out << "    " << line << '\n';
  }
}

}  // namespace

// The folder may have the evidence of earlier runs, as of a container that keeps restarting.
bool EvidenceFolder::hasRoomFor(const Record& record) const {
  std::size_t files = 0;
  std::uintmax_t bytes = record.dump.size() + record.page.size();
  std::error_code error;
  for (fs::directory_iterator entry(options_.folder, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (std::error_code gone; name.starts_with("jdump-") && entry->is_regular_file(gone)) {
      ++files;
      bytes += entry->file_size(gone);
    }
  }
  return files < kMostFiles && bytes <= kMostBytes;
}

bool EvidenceFolder::save(const std::string& name,
                          const std::function<void(std::ostream&)>& write) {
  try {
    fs::create_directories(options_.folder);
    // Like a process's memory, it is for its owner alone.
    util::writeWholeFile(options_.folder / name, std::array{fs::path("/proc/self/mem")}, write);
    return true;
  } catch (const std::system_error& error) {
    noteBlindSpot(
        "folder",
        fmt::format("cannot write {}: {}; evidence is lost, and the command is not affected",
                    (options_.folder / name).string(), error.code().message()));
    return false;
  }
}

/// Returns the path of the dump, or else words for the incident.
std::string EvidenceFolder::saveFilesOf(const Record& record) {
  std::string stem = fmt::format("jdump-{}-{}", record.occasion, record.incident.pid.value_or(0));
  std::string name = stem;
  std::error_code ignored;
  for (int number = 2; exists(options_.folder / (name + ".html"), ignored); ++number) {
    name = fmt::format("{}-{}", stem, number);
  }
  if (!hasRoomFor(record)) {
    noteBlindSpot(
        "bound",
        fmt::format("{} has reached its limit of {} files or {} MiB, and gets no more dumps",
                    options_.folder.string(), kMostFiles, kMostBytes >> 20));
    return stem;
  }
  std::vector<std::string> saved;
  const auto add = [&](const std::string& suffix, const std::string& content) {
    if (!content.empty() && save(name + suffix, [&](std::ostream& out) { out << content; }))
      saved.push_back(options_.folder / (name + suffix));
  };
  add(record.dumpSuffix, record.dump);
  add(".html", record.page);
  if (saved.empty()) return stem;
  options_.say(fmt::format("wrote {}", fmt::join(saved, " and ")));
  return saved.front();
}

void EvidenceFolder::keep(Record record) {
  const std::scoped_lock lock(mutex_);
  analysis::Incident& incident = record.incident;
  trips(incident.symptoms, incident.isIncomplete);
  const auto earlier = std::ranges::count_if(incidents_, [&](const analysis::Incident& each) {
    return each.symptoms.begin()->signature == incident.symptoms.begin()->signature;
  });
  if (earlier < kMostOfOneBug || record.occasion == "timeout") {
    std::cerr << '\n' + record.text + '\n' << std::flush;
    if (screens_.size() < kMostScreens) screens_.push_back(record.text);
    incident.paths = {saveFilesOf(record)};
  } else {
    options_.say(fmt::format("again, in pid {}: {}", incident.pid.value_or(0),
                             incident.symptoms.begin()->signature));
    incident.paths = {"(no dump was kept)"};
  }
  // With no format of its own, it joins its dump in a later triage, wherever the folder is then.
  incident.sources.clear();
  if (incidents_.size() < kMostIncidents) incidents_.push_back(std::move(incident));
  saveSummaries();
}

void EvidenceFolder::keepIfCommandFails(Record record) {
  const std::scoped_lock lock(mutex_);
  if (std::ssize(pending_) == kMostOfOneBug) pending_.erase(pending_.begin());
  pending_.push_back(std::move(record));
}

void EvidenceFolder::noteBlindSpot(const std::string& topic, const std::string& message) {
  const std::scoped_lock lock(mutex_);
  trips({}, true);
  if (blindSpots_.emplace(topic, message).second) options_.say("warning: " + message);
}

bool EvidenceFolder::trips(const std::set<analysis::Symptom>& symptoms, bool isIncomplete) {
  const bool isMet = hasAnyOf(options_.failOn.kinds, options_.failOn.known, symptoms, isIncomplete);
  if (isMet) hasTripped_ = true;
  return isMet;
}

void EvidenceFolder::writeMarkdown(const analysis::Triage& triage, std::ostream& out) const {
  if (incidents_.empty()) {
    out << "jdump watched " << report::counted(jvms_.value_or(0), "JVM")
        << ", and saw no crash and no hang.\n";
  } else {
    report::writeTriageMarkdown(triage, out);
  }
  for (const auto& entry : blindSpots_) {
    out << "\nWarning:\n\n";
    writeIndented(report::printable(entry.second), out);
  }
  for (std::size_t i = 0; i < screens_.size(); ++i) {
    out << "\nReport " << i + 1 << ":\n\n";
    writeIndented(screens_[i], out);
  }
}

// They are kept up to date, since the watcher may not live to see the end.
void EvidenceFolder::saveSummaries() {
  const analysis::Triage triage({incidents_, {}}, options_.failOn.known);
  save("summary.md", [&](std::ostream& out) { writeMarkdown(triage, out); });
  save("junit.xml", [&](std::ostream& out) { report::writeTriageJunit(triage, out); });
  save("triage.json", [&](std::ostream& out) { report::writeTriageJson(triage, out); });
}

void EvidenceFolder::finish(std::size_t jvms, bool hasCommandFailed) {
  const std::scoped_lock lock(mutex_);
  jvms_ = jvms;
  for (Record& record : pending_) {
    if (hasCommandFailed) keep(std::move(record));
  }
  if (options_.isFolderAskedFor || !incidents_.empty()) saveSummaries();
  const char* path = std::getenv("GITHUB_STEP_SUMMARY");
  if (path == nullptr || (incidents_.empty() && blindSpots_.empty())) return;
  std::ofstream summary(path, std::ios::app);
  writeMarkdown(analysis::Triage({incidents_, {}}, options_.failOn.known), summary << '\n');
  if (!summary.flush())
    options_.say(fmt::format("warning: cannot write the step summary {}", path));
}

}  // namespace jdump::watch
