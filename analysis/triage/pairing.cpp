#include "analysis/triage/pairing.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "util/iso_time.h"

namespace jdump::analysis {
namespace {

// OpenJ9 goes on after an OutOfMemoryError, and by default writes a javacore for each of the first
// four. Marks must show besides that the two are of one process.
bool repeatsShortage(const Incident& a, const Incident& b) {
  return (a.sources.contains("javacore") || b.sources.contains("javacore")) &&
         std::ranges::any_of(a.symptoms, [&](const Symptom& each) {
           return each.signature.starts_with(kOutOfMemory) && b.symptoms.contains(each);
         });
}

// A saved report may name the dump as it was before their folder was moved.
void mergePaths(Incident& whole, const Incident& log) {
  for (const std::filesystem::path path : log.paths) {
    const auto isSame = [&](const std::filesystem::path& own) {
      return own == path || (log.sources.empty() && own.filename() == path.filename());
    };
    if (std::ranges::none_of(whole.paths, isSame)) whole.paths.push_back(path);
  }
}

/// The core's symptoms are kept, unless the log names the crash better: it had the symbols of the
/// machine that the process ran on.
void mergeLog(Incident& whole, Incident log) {
  mergePaths(whole, log);
  whole.marks.merge(log.marks);
  const bool isOfNewFormat = !std::ranges::includes(whole.sources, log.sources);
  if (isOfNewFormat && log.time) whole.time = log.time;
  if (!log.sources.empty() && whole.sources == log.sources && !whole.isIncomplete) {
    whole.isIncomplete = log.isIncomplete;
    whole.blindSpot = log.blindSpot;
  }
  whole.sources.merge(log.sources);
  if (!whole.test) whole.test = log.test;
  for (const Symptom& symptom : log.symptoms) {
    const auto isAsGood = [&](const Symptom& own) {
      if (own.supersedes(symptom) || symptom.supersedes(own)) return own.supersedes(symptom);
      if (symptom.signature.starts_with(kUnknownCause))
        return own.kind == kCrash || own.kind == kExternal;
      return own.kind == kCrash && !own.signature.starts_with(kUnknownCause) &&
             (own.isComplete || !symptom.isComplete);
    };
    const bool isCrash = symptom.kind == kCrash;
    if (symptom.isPlaceholder() || (isCrash && std::ranges::any_of(whole.symptoms, isAsGood)))
      continue;
    std::erase_if(whole.symptoms, [&](const Symptom& own) {
      return own.isPlaceholder() || (isCrash && own.kind == kCrash);
    });
    whole.symptoms.insert(symptom);
  }
}

/// Of several dumps of one process, the partner is the one in the same folder, and then the nearest
/// in time.
std::pair<bool, std::chrono::nanoseconds> distanceBetween(const Incident& a, const Incident& b) {
  const auto folderOf = [](const Incident& each) {
    return std::filesystem::path(each.paths.front()).parent_path();
  };
  const auto first = util::parseIsoTime(a.time.value_or(""));
  const auto second = util::parseIsoTime(b.time.value_or(""));
  return {folderOf(a) != folderOf(b), first && second
                                          ? std::max(*first, *second) - std::min(*first, *second)
                                          : std::chrono::nanoseconds::max()};
}

/// What the VM prints as it gives up has no address. So an excerpt may have no mark, and is then
/// known by its pid and its crash.
std::set<std::string> weakMarksOf(const Incident& incident) {
  std::set<std::string> marks;
  for (const Symptom& symptom : incident.symptoms) {
    if (incident.pid && symptom.kind == kCrash)
      marks.insert(std::to_string(*incident.pid) + " " + symptom.signature);
  }
  return marks;
}

using Index = std::multimap<std::string, std::size_t>;

// Without address randomisation, different runs can share marks, so two cores, or two logs, are
// merged only if one process is known to write several.
std::optional<std::size_t> nearest(const Index& index, const std::set<std::string>& marks,
                                   const Incident& incident, const std::vector<Incident>& merged) {
  std::optional<std::size_t> best;
  for (const std::string& mark : marks) {
    for (auto [entry, end] = index.equal_range(mark); entry != end; ++entry) {
      const Incident& other = merged[entry->second];
      const auto hasToo = [&](const std::string& source) { return other.sources.contains(source); };
      if ((std::ranges::none_of(incident.sources, hasToo) || repeatsShortage(incident, other)) &&
          (!best || distanceBetween(other, incident) < distanceBetween(merged[*best], incident)))
        best = entry->second;
    }
  }
  return best;
}

}  // namespace

std::vector<Incident> pairCoresWithLogs(std::vector<Incident> incidents) {
  const auto rank = [](const Incident& each) {
    return std::pair(!each.sources.contains(std::string(kCoreFormat.id)), each.sources.empty());
  };
  std::stable_sort(incidents.begin(), incidents.end(),
                   [&](const Incident& a, const Incident& b) { return rank(a) < rank(b); });
  std::vector<Incident> merged;
  Index byMark;
  Index byWeakMark;
  for (Incident& incident : incidents) {
    const bool isBareExcerpt = incident.sources.empty() && incident.marks.empty();
    const auto partner = isBareExcerpt
                             ? nearest(byWeakMark, weakMarksOf(incident), incident, merged)
                             : nearest(byMark, incident.marks, incident, merged);
    const std::size_t index = partner.value_or(merged.size());
    for (const std::string& mark : incident.marks) {
      byMark.emplace(mark, index);
    }
    for (const std::string& mark :
         incident.sources.empty() ? std::set<std::string>() : weakMarksOf(incident)) {
      byWeakMark.emplace(mark, index);
    }
    // In containers, every run may have the same pid, and each prints one excerpt.
    if (isBareExcerpt)
      std::erase_if(byWeakMark, [&](const auto& each) { return each.second == index; });
    partner ? mergeLog(merged[index], std::move(incident)) : merged.push_back(std::move(incident));
  }
  return merged;
}

}  // namespace jdump::analysis
