#include "report/text_verdict.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "analysis/places.h"
#include "report/escaping.h"

namespace jdump::report {
namespace {

using analysis::ContendedLock;
using analysis::Diagnosis;
using analysis::Edge;
using analysis::Finding;

constexpr std::size_t kMostNames = 4;
constexpr std::size_t kMostLocks = 4;

std::string_view titleOf(Finding::Kind kind) {
  return kind == Finding::Kind::Deadlock ? "DEADLOCK" : "TIMED CYCLE";
}

std::string placed(std::string_view preposition, const std::optional<JavaLocation>& place) {
  return place ? fmt::format("{} {}", preposition, describe(*place, Names::Short)) : "";
}

std::string takenAt(const std::optional<JavaLocation>& place) {
  return placed(place && place->line ? "taken at" : "taken in", place);
}

/// Prints rows with their columns aligned.
void writeTable(const std::vector<std::array<std::string, 3>>& rows, std::ostream& out) {
  // One long name should not push every row off the screen.
  constexpr std::size_t kWidest = 56;
  std::array<std::size_t, 2> widths{};
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < widths.size(); ++i) {
      widths.at(i) = std::max(widths.at(i), std::min(row.at(i).size(), kWidest));
    }
  }
  for (const auto& row : rows) {
    const std::string line =
        fmt::format("  {:<{}}  {:<{}}  {}", row[0], widths[0], row[1], widths[1], row[2]);
    out << line.substr(0, line.find_last_not_of(' ') + 1) << '\n';
  }
}

class Verdict {
 public:
  Verdict(const Diagnosis& diagnosis, const Pen& pen, std::ostream& out)
      : diagnosis_(diagnosis), pen_(pen), out_(out) {}

  void write() {
    if (diagnosis_.hasCrashed()) out_ << pen_.alarm("CRASH") << "  " << crash() << '\n';
    if (!diagnosis_.hasCrashed() || !diagnosis_.findings.empty()) out_ << headline() << '\n';
    out_ << process() << '\n';
    writeSafepoint();
    for (const Problem& problem : diagnosis_.problems) {
      out_ << pen_.warning("Warning: " + describe(problem)) << '\n';
    }
    for (const Finding& finding : diagnosis_.findings) {
      writeFinding(finding);
    }
    if (diagnosis_.findings.empty()) writeContention();
    if (diagnosis_.runtime) writeSummary();
  }

 private:
  std::string crash() const {
    const FatalSignal& signal = *diagnosis_.signal;
    std::string text = signal.name;
    if (signal.faultAddress) text += fmt::format(" at address {:#x}", *signal.faultAddress);
    if (!diagnosis_.crashedThread)
      return text + fmt::format(" in native thread {}", signal.osThread);
    return text + " in " + quoted(*diagnosis_.crashedThread);
  }

  std::string headline() const {
    if (!diagnosis_.runtime) return pen_.alarm("NO JVM COULD BE READ");
    if (diagnosis_.findings.empty()) return pen_.strong("NO DEADLOCK FOUND") + "  " + contention();
    const Finding::Kind worst = diagnosis_.findings.front().kind;
    std::size_t cycles = 0;
    std::size_t inside = 0;
    std::size_t behind = 0;
    for (const Finding& finding : diagnosis_.findings) {
      if (finding.kind != worst) continue;
      ++cycles;
      inside += finding.threads.size();
      behind += finding.blocked.size();
    }
    std::string text = pen_.alarm(titleOf(worst)) + "  " + counted(inside, "thread");
    if (cycles > 1) text += " in " + counted(cycles, "cycle");
    if (behind > 0)
      text += fmt::format(", and {} more stuck behind", behind) + (inside == 1 ? " it" : " them");
    if (worst == Finding::Kind::TimedCycle) text += "; a timeout can end it";
    return text;
  }

  std::string contention() const {
    std::size_t waiters = 0;
    for (const ContendedLock& lock : diagnosis_.contendedLocks) {
      waiters += lock.waiters.size();
    }
    std::string text = waiters == 0 ? "no thread is waiting to take a lock"
                                    : counted(waiters, "thread") + " waiting to take " +
                                          counted(diagnosis_.contendedLocks.size(), "lock");
    if (diagnosis_.unknownWaits != 0)
      text += "; not known of " + counted(diagnosis_.unknownWaits, "thread");
    return text;
  }

  std::string process() const {
    std::vector<std::string> parts;
    const RuntimeDescription* vm =
        diagnosis_.runtime ? &diagnosis_.runtime->description() : nullptr;
    if (vm != nullptr && vm->application) parts.push_back(printable(*vm->application));
    const auto image = diagnosis_.dump.image();
    if (image && image->processId()) parts.push_back(fmt::format("pid {}", *image->processId()));
    if (vm != nullptr)
      parts.push_back(vm->displayName + " " +
                      printable(vm->version.value_or("of unknown version")));
    if (diagnosis_.signal && !diagnosis_.hasCrashed()) {
      parts.push_back("ended by " + diagnosis_.signal->name + " from outside");
    } else if (!diagnosis_.signal && image && !image->threads().empty()) {
      parts.emplace_back("snapshot");
    }
    return fmt::to_string(fmt::join(parts, "  "));
  }

  void writeSafepoint() {
    const auto safepoint = diagnosis_.safepoint.valueOr(std::nullopt);
    if (!safepoint) return;
    std::string text = safepoint->reached ? "The VM had stopped all threads at a safepoint"
                                          : "The VM was trying to reach a safepoint";
    if (safepoint->operation) text += ", for " + printable(*safepoint->operation);
    if (!safepoint->notStopped.empty())
      text += ". Not yet stopped: " + quoted(safepoint->notStopped, kMostNames);
    out_ << pen_.warning(text) << '\n';
  }

  void writeFinding(const Finding& finding) {
    out_ << '\n';
    if (diagnosis_.findings.size() > 1) {
      out_ << pen_.strong(titleOf(finding.kind)) << " of "
           << counted(finding.threads.size(), "thread") << '\n';
    }
    std::vector<std::array<std::string, 3>> rows;
    for (const JavaThread thread : finding.threads) {
      std::string name = quoted(thread);
      for (const Edge& edge : finding.edges) {
        if (edge.dependency.on != thread) continue;
        rows.push_back({std::exchange(name, ""),
                        "holds " + describe(edge.dependency.object, Names::Short),
                        takenAt(edge.takenAt)});
      }
      for (const Edge& edge : finding.edges) {
        if (edge.from != thread) continue;
        rows.push_back(
            {std::exchange(name, ""), "wants " + describe(edge.dependency.object, Names::Short),
             placed("at", edge.waitsAt) + (edge.dependency.timed ? ", with a timeout" : "")});
      }
    }
    writeTable(rows, out_);
    if (!finding.blocked.empty())
      out_ << "  Stuck behind: " << quoted(finding.blocked, kMostNames) << '\n';
  }

  void writeContention() {
    const auto& locks = diagnosis_.contendedLocks;
    if (!locks.empty()) out_ << '\n';
    for (const auto& [lock, waiters] : std::span(locks).first(std::min(locks.size(), kMostLocks))) {
      out_ << fmt::format("  {} waiting for {} {}\n", counted(waiters.size(), "thread"),
                          describe(lock.object, Names::Short),
                          placed("at", analysis::waitingPlace(waiters.front().stack())));
      if (lock.endedOwner) {
        out_ << "    "
             << pen_.alarm(fmt::format("held by \"{}\", which ended without releasing it",
                                       printable(*lock.endedOwner)))
             << '\n';
      } else if (lock.owner) {
        const auto state = lock.owner->state();
        out_ << fmt::format("    held by {}, {} {}\n", quoted(*lock.owner),
                            state ? state->javaName() : "which is",
                            placed("at", analysis::applicationPlace(lock.owner->stack())));
      } else {
        out_ << "    held by no thread that could be found; it may be changing hands\n";
      }
    }
    if (locks.size() > kMostLocks)
      out_ << "  and " << counted(locks.size() - kMostLocks, "more lock") << '\n';
  }

  void writeSummary() {
    std::map<std::string_view, std::size_t> counts;
    for (const JavaThread thread : diagnosis_.threads) {
      const auto state = thread.state();
      ++counts[state ? state->javaName() : ""];
    }
    std::vector<std::string> parts;
    const auto add = [&](std::size_t count, std::string_view label) {
      if (count != 0) parts.push_back(fmt::format("{} {}", count, label));
    };
    add(counts["BLOCKED"], "blocked");
    add(counts["WAITING"] + counts["TIMED_WAITING"], "waiting");
    add(counts["RUNNABLE"], "runnable");
    add(counts["NEW"], "new");
    add(counts["TERMINATED"], "ending");
    add(counts[""], "unknown");
    out_ << fmt::format("\nThreads    {}: {}\n", diagnosis_.threads.size(), fmt::join(parts, ", "));
    for (const Finding& finding : diagnosis_.findings) {
      out_ << "Signature  " << printable(finding.signature) << '\n';
    }
  }

  const Diagnosis& diagnosis_;
  const Pen& pen_;
  std::ostream& out_;
};

}  // namespace

void writeVerdict(const Diagnosis& diagnosis, const Pen& pen, std::ostream& out) {
  Verdict(diagnosis, pen, out).write();
}

}  // namespace jdump::report
