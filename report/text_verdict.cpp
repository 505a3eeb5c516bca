#include "report/text_verdict.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_set>
#include <utility>

#include "analysis/places.h"
#include "report/escaping.h"
#include "report/text_crash.h"
#include "report/text_findings.h"
#include "report/text_hangs.h"
#include "report/text_health.h"

namespace jdump::report {
namespace {

using analysis::ContendedLock;
using analysis::Diagnosis;
using analysis::Finding;
using analysis::kMostFindings;
using analysis::kMostLocks;
using analysis::leading;

class Verdict {
 public:
  Verdict(const Diagnosis& diagnosis, const Pen& pen, std::ostream& out)
      : diagnosis_(diagnosis), pen_(pen), out_(out) {}

  void write(bool wholeHealth) {
    if (diagnosis_.hasCrashed())
      out_ << pen_.alarm("CRASH") << "  " << crashHeadline(diagnosis_) << '\n';
    if (!diagnosis_.hasCrashed() || !diagnosis_.findings.empty()) out_ << headline() << '\n';
    out_ << process() << '\n';
    writeSafepoint();
    for (const Problem& problem : diagnosis_.problems) {
      out_ << pen_.warning("Warning: " + describe(problem)) << '\n';
    }
    if (const auto stuck = diagnosis_.blockedInSignalHandlers(); !stuck.empty())
      out_ << pen_.warning("Blocked inside a signal handler: " + quoted(stuck, kMostNames)) << '\n';
    if (diagnosis_.hasCrashed()) writeCrash(diagnosis_, out_);
    writeFindings();
    const bool hasCycle = !diagnosis_.findings.empty() && diagnosis_.findings.front().isCycle();
    if (!hasCycle && !diagnosis_.hasCrashed()) writeContention();
    out_ << '\n';
    if (!diagnosis_.threads.empty()) writeThreadCounts();
    // A log of a crash has only one stack.
    if (!diagnosis_.threads.empty() && diagnosis_.dump.kind() != DumpKind::ErrorLog)
      writeActivity(diagnosis_.activity, out_);
    if (diagnosis_.dump.kind() == DumpKind::Core && diagnosis_.runtime)
      writeHealth(diagnosis_, wholeHealth, out_);
    writeIdentity();
  }

 private:
  std::string headline() const {
    if (diagnosis_.threads.empty() && diagnosis_.findings.empty())
      return pen_.alarm("NO JVM COULD BE READ");
    if (diagnosis_.findings.empty()) return pen_.strong("NO DEADLOCK FOUND") + "  " + contention();
    const Finding::Kind worst = diagnosis_.findings.front().kind;
    if (!diagnosis_.findings.front().isCycle())
      return pen_.alarm(titleOf(worst)) + "  " + gistOf(diagnosis_.findings.front());
    std::size_t cycles = 0;
    std::size_t inside = 0;
    std::unordered_set<JavaThread> behind;
    for (const Finding& finding : diagnosis_.findings) {
      if (finding.kind != worst) continue;
      ++cycles;
      inside += finding.threads.size();
      behind.insert(finding.blocked.begin(), finding.blocked.end());
    }
    std::string text = pen_.alarm(titleOf(worst)) + "  " + counted(inside, "thread");
    if (cycles > 1) text += " in " + counted(cycles, "cycle");
    if (!behind.empty())
      text += fmt::format(", and {} more stuck behind", behind.size()) +
              (inside == 1 ? " it" : " them");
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
    if (const auto& crash = diagnosis_.crash; crash && !diagnosis_.hasCrashed()) {
      parts.push_back("ended by " + printable(*crash->signal) + " from outside");
    } else if (diagnosis_.dump.kind() == DumpKind::ErrorLog) {
      parts.emplace_back("hs_err log");
    } else if (diagnosis_.dump.kind() == DumpKind::Javacore) {
      parts.emplace_back("javacore");
    } else if (!crash && image && !image->threads().empty()) {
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

  void writeFindings() {
    const auto& findings = diagnosis_.findings;
    for (const Finding& finding : leading(findings, kMostFindings)) {
      out_ << '\n';
      // The headline has been that of the first.
      const bool isHeadline = &finding == findings.data() && !finding.isCycle();
      if (findings.size() > 1 && !isHeadline) {
        out_ << pen_.strong(titleOf(finding.kind))
             << (finding.isCycle() ? " of " + counted(finding.threads.size(), "thread")
                                   : "  " + gistOf(finding))
             << '\n';
      }
      finding.isCycle() ? writeCycle(finding, out_) : writeHang(finding, out_);
    }
    if (findings.size() > kMostFindings)
      out_ << "\nand " << counted(findings.size() - kMostFindings, "more finding") << '\n';
  }

  std::string holderOf(const ContendedLock& lock) const {
    if (lock.endedOwner) {
      return pen_.alarm(fmt::format("held by \"{}\", which ended without releasing it",
                                    printable(*lock.endedOwner)));
    }
    if (!lock.readers.empty()) return "held for reading by " + quoted(lock.readers, kMostNames);
    if (!lock.owner) return "held by no thread that could be found; it may be changing hands";
    if (lock.owner->isNative()) return "held by " + quoted(*lock.owner);
    const auto state = lock.owner->state();
    const bool isClass = lock.kind == ContendedLock::Kind::ClassInitialization;
    return fmt::format("{} by {}, {} {}", isClass ? "being initialised" : "held",
                       quoted(*lock.owner), state ? state->javaName() : "which is",
                       placed("at", analysis::applicationPlace(lock.owner->stack())));
  }

  void writeContention() {
    const auto& locks = diagnosis_.contendedLocks;
    if (!locks.empty()) out_ << '\n';
    for (const ContendedLock& lock : leading(locks, kMostLocks)) {
      out_ << fmt::format(
          "  {} waiting for {} {}\n    {}\n", counted(lock.waiters.size(), "thread"),
          lock.kind == ContendedLock::Kind::NativeMutex
              ? fmt::format("pthread mutex {:#x}", lock.object.address())
              : describe(lock.object, Names::Short),
          placed("at", analysis::waitingPlace(lock.waiters.front().stack())), holderOf(lock));
    }
    if (locks.size() > kMostLocks)
      out_ << "  and " << counted(locks.size() - kMostLocks, "more lock") << '\n';
  }

  void writeVirtualThreads() {
    const auto count = [&](const auto& test) {
      return std::count_if(diagnosis_.threads.begin(), diagnosis_.threads.end(),
                           [&](JavaThread thread) { return thread.isVirtual() && test(thread); });
    };
    const auto all = count([](JavaThread /*any*/) { return true; });
    if (all == 0) return;
    out_ << fmt::format("Virtual    {} of them: {} mounted, {} pinned", all,
                        count([](JavaThread thread) { return thread.carrier(); }),
                        count([](JavaThread thread) { return thread.pinning(); }));
    const auto starved = count([](JavaThread thread) {
      const auto wait = thread.poolWait();
      return wait && wait->kind == PoolWait::Kind::Carrier;
    });
    if (starved != 0) out_ << fmt::format(", {} waiting for a carrier while none is free", starved);
    out_ << '\n';
  }

  void writeThreadCounts() {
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
    out_ << fmt::format("Threads    {}: {}\n", diagnosis_.threads.size(), fmt::join(parts, ", "));
    writeVirtualThreads();
  }

  void writeIdentity() {
    std::string_view label = diagnosis_.test ? "Test       " : "Tests      ";
    for (const std::string& test : diagnosis_.test ? std::span(&*diagnosis_.test, 1)
                                                   : leading(diagnosis_.tests, kMostNames)) {
      out_ << std::exchange(label, "           ") << printable(test) << '\n';
    }
    if (const auto& signature = diagnosis_.crashSignature; diagnosis_.hasCrashed()) {
      out_ << "Signature  " << printable(signature->text)
           << (signature->isComplete ? "" : pen_.faint("  [incomplete]")) << '\n';
    }
    std::set<std::string_view> signatures;
    for (const Finding& finding : leading(diagnosis_.findings, kMostFindings)) {
      if (signatures.insert(finding.signature).second)
        out_ << "Signature  " << printable(finding.signature) << '\n';
    }
  }

  const Diagnosis& diagnosis_;
  const Pen& pen_;
  std::ostream& out_;
};

}  // namespace

void writeVerdict(const Diagnosis& diagnosis, bool wholeHealth, const Pen& pen, std::ostream& out) {
  Verdict(diagnosis, pen, out).write(wholeHealth);
}

}  // namespace jdump::report
