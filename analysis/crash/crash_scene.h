#pragma once

#include "analysis/findings/finding.h"
#include "analysis/observations.h"
#include "util/library_names.h"

namespace jdump::analysis {

/// What the mechanisms that explain a crash go by.
struct CrashScene {
  /// The observations must have a located crash.
  explicit CrashScene(const Observations& observations);

  /// The newest of `frames` that is of that owner. Null if there is none.
  const NativeFrame* newestOf(util::LibraryOwner owner) const;
  /// The newest of `frames` whose function begins with one of those. Null if there is none.
  const NativeFrame* find(std::initializer_list<std::string_view> beginnings) const;
  /// Whose the newest frame outside the system's libraries is. None if there is no such frame.
  std::optional<util::LibraryOwner> ownerOfFault() const;
  /// The newest Java frame that is not the JDK's.
  std::optional<JavaLocation> programsCall() const;
  /// "libcodec.so or libdb.so": the program's own native libraries. Empty if there is none.
  std::string suspects() const;
  bool isSignal(std::string_view onLinux, std::string_view onWindows) const {
    return crash.signal == onLinux || crash.signal == onWindows;
  }

  const Observations& observed;
  const Crash& crash;
  const CrashEvidence& evidence;
  const CrashSite& site;
  /// The native frames from the one that failed down to the first Java frame.
  std::span<const NativeFrame> frames;
};

/// "decode in libcodec.so", or as much of that as is known.
std::string functionAndLibrary(const NativeFrame& frame);

/// What one mechanism says of a crash. Any part may be empty.
struct CrashReason {
  /// For the headline.
  Sentence gist = {};
  std::vector<Cause> causes = {};
  Sentence next = {};
};

// Each mechanism gives an empty reason if it has nothing to say.

CrashReason explainInstruction(const CrashScene& scene);
CrashReason explainAddress(const CrashScene& scene);
CrashReason explainStackOverflow(const CrashScene& scene);
CrashReason explainHandle(const CrashScene& scene);
CrashReason explainMalloc(const CrashScene& scene);
CrashReason explainAbort(const CrashScene& scene);
CrashReason explainJni(const CrashScene& scene);
CrashReason explainLostHandler(const CrashScene& scene);
CrashReason explainOtherThreads(const CrashScene& scene);
CrashReason explainLimit(const CrashScene& scene);
CrashReason explainOwner(const CrashScene& scene);

/// The causes that all mechanisms give, and the gist and the next step of the most telling one.
CrashReason explainCrash(const Observations& observed);

}  // namespace jdump::analysis
