#include "analysis/crash/crash_scene.h"

#include <fmt/format.h>

#include "analysis/how_much.h"
#include "analysis/threads/native_frames.h"
#include "model/backend.h"
#include "util/text.h"

namespace jdump::analysis {

CrashScene::CrashScene(const Observations& observations)
    : observed(observations),
      crash(*observed.dump.crash()),
      evidence(crash.evidence),
      site(observed.crash->site) {
  const auto& all = site.stack.nativeFrames;
  const auto end = std::ranges::find_if(all, [](const auto& each) { return each.position != 0; });
  frames = {std::min(all.begin() + static_cast<std::ptrdiff_t>(site.interruptedFrame), end), end};
}

const NativeFrame* CrashScene::newestOf(util::LibraryOwner owner) const {
  const auto found = std::ranges::find_if(frames, [&](const NativeFrame& frame) {
    return frame.module && !frame.location.isInlined && !isInBridge(frame) &&
           util::ownerOfLibrary(*frame.module) == owner;
  });
  return found != frames.end() ? &*found : nullptr;
}

const NativeFrame* CrashScene::find(std::initializer_list<std::string_view> beginnings) const {
  const auto found = std::ranges::find_if(frames, [&](const NativeFrame& frame) {
    return util::startsWithAny(frame.location.function.value_or(""), beginnings);
  });
  return found != frames.end() ? &*found : nullptr;
}

std::optional<util::LibraryOwner> CrashScene::ownerOfFault() const {
  for (const NativeFrame& frame : frames) {
    if (!frame.module || frame.reportsError) continue;
    const util::LibraryOwner owner = util::ownerOfLibrary(*frame.module);
    if (owner != util::LibraryOwner::System) return owner;
  }
  return std::nullopt;
}

std::optional<JavaLocation> CrashScene::programsCall() const {
  for (const StackFrame& frame : site.stack.frames) {
    const JavaMethod method = frame.location.method;
    if (!hasTrait(method, Trait::OfJdk) && !method.isNative() && !method.isHidden())
      return frame.location;
  }
  return std::nullopt;
}

// A library in the system's own folders is mostly there because the JDK needs it.
std::string CrashScene::suspects() const {
  std::vector<std::string_view> names;
  const auto image = observed.dump.image();
  for (const ImageModule& module : image ? image->modules() : std::span<const ImageModule>()) {
    const bool isOfSystem = util::startsWithAny(module.path, {"/lib", "/usr/lib"}) &&
                            module.path.find("jni") == std::string::npos;
    if (util::isOfProgram(module.path) && !isOfSystem)
      names.push_back(util::fileNameOf(module.path));
  }
  return fmt::format("{}{}", fmt::join(firstFew(names, 4), " or "),
                     names.size() > 4 ? " or another" : "");
}

std::string functionAndLibrary(const NativeFrame& frame) {
  const std::string function = frame.location.function.value_or("");
  return (function.empty() ? "" : function.substr(0, function.find('(')) + " in ") +
         moduleName(frame).value_or("generated code");
}

CrashReason explainCrash(const Observations& observed) {
  const CrashScene scene(observed);
  CrashReason all;
  // The most telling is first. The causes read better the other way round, from the symptom on.
  for (const auto mechanism :
       {explainLimit, explainStackOverflow, explainLostHandler, explainHandle, explainJni,
        explainMalloc, explainAbort, explainAddress, explainInstruction}) {
    CrashReason reason = mechanism(scene);
    if (all.gist.empty()) all.gist = std::move(reason.gist);
    if (all.next.empty()) all.next = std::move(reason.next);
    all.causes.insert(all.causes.begin(), reason.causes.begin(), reason.causes.end());
  }
  const bool isExplained = !all.next.empty();
  for (const auto mechanism : {explainOtherThreads, explainOwner}) {
    CrashReason reason = mechanism(scene);
    if (isExplained && mechanism == explainOwner) break;
    if (all.gist.empty()) all.gist = std::move(reason.gist);
    if (all.next.empty()) all.next = std::move(reason.next);
    all.causes.insert(all.causes.end(), reason.causes.begin(), reason.causes.end());
  }
  return all;
}

}  // namespace jdump::analysis
