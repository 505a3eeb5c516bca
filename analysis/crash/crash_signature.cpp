#include "analysis/crash/crash_signature.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/threads/frame_selection.h"
#include "analysis/threads/native_frames.h"
#include "util/unreachable.h"

namespace jdump::analysis {
namespace {

class CrashSignatureBuilder {
 public:
  CrashSignatureBuilder(const Crash& crash, const CrashSite& site, int version)
      : crash_(crash), site_(site), version_(version) {}

  Signature build() && {
    const std::string message = crash_.message.value_or("");
    switch (crash_.cause) {
      case Crash::Cause::External: return {"external: " + crash_.signal.value_or("?")};
      case Crash::Cause::OutOfMemory:
        return {std::string(kOutOfMemory) + withoutNumbers(message.substr(0, message.find(':'))) +
                purpose()};
      case Crash::Cause::Unknown:
        return {std::string(kUnknownCause) + crash_.signal.value_or("?"), false};
      case Crash::Cause::VmError:
        if (wasAbort()) return withJavaCaller("abort", blamedFunction());
        return withJavaCaller("vm_error", crash_.source ? vmErrorText(message) : blamedFunction());
      case Crash::Cause::Abort: return withJavaCaller("abort", blamedFunction());
      case Crash::Cause::Fault:
        if (site_.isStackOverflow) return withJavaCaller("stack_overflow", recursingFunctions());
        return withJavaCaller(crash_.signal.value_or("?"),
                              isBadCall() ? "a bad address" : blamedFunction());
    }
    util::unreachable();
  }

 private:
  bool isBadCall() const {
    return version_ < 3 ? faultsAtPc(crash_) && (version_ < 2 || !site_.isInStub) : site_.isBadCall;
  }

  /// Before version 3, the signal with which a JIT compiler gives up counted as any other abort.
  bool wasAbort() const {
    return version_ < 3 && crash_.cause == Crash::Cause::VmError && crash_.signal == "SIGTRAP";
  }

  std::string purpose() const {
    if (!crash_.wantedFor || version_ < 2) return "";
    return " for " +
           (version_ < 3 ? replaceAll(*crash_.wantedFor, "^(a commit|guard pages)", "a reservation")
                         : *crash_.wantedFor);
  }

  std::optional<std::size_t> blamedFrame() const {
    if (version_ >= 3) return site_.nativeFrame;
    // The handler of a signal that was raised got the blame, unless the pc told the two apart.
    if (site_.interruptedFrame != 0 && crash_.cause != Crash::Cause::Fault &&
        (!crash_.pc || crash_.pc == site_.stack.nativeFrames.front().pc))
      return firstOutsideSystem(0, true);
    if (wasAbort()) return firstOutsideSystem(site_.interruptedFrame, false);
    return version_ < 2 && site_.bridgeFrame ? site_.bridgeFrame : site_.nativeFrame;
  }

  std::size_t firstOutsideSystem(std::size_t index, bool skipsErrorFrames) const {
    const auto isSkipped = [&](const NativeFrame& frame) {
      return frame.location.isInlined || isInSystemLibrary(frame) ||
             (skipsErrorFrames && frame.reportsError);
    };
    const auto& frames = site_.stack.nativeFrames;
    while (index < frames.size() && isSkipped(frames[index]))
      ++index;
    return index;
  }

  static std::string withoutNumbers(const std::string& text) {
    return replaceAll(text, R"(\b(0x[0-9a-fA-F]+|\d+)\b)", "N");
  }

  /// Names the file and not the function, which is inlined in one release and not in the next.
  std::string vmErrorText(const std::string& message) const {
    const std::string file = crash_.source->substr(0, crash_.source->find(':'));
    const std::string gist = replaceAll(message.substr(0, message.find('\n')),
                                        R"(^fatal error: |(\) failed): .*|\s+$)", "\\1");
    return gist.empty() ? file : file + " " + withoutNumbers(gist);
  }

  std::string nameOf(const NativeFrame& frame) {
    if (frame.kind == NativeFrame::Kind::Stub && version_ >= 2) {
      const auto name = plainStubName(frame.location.function.value_or(""));
      isComplete_ = isComplete_ && name;
      return name ? "stub " + *name : "a stub";
    }
    if (frame.kind != NativeFrame::Kind::Function) return "Java code";
    if (frame.location.function && !frame.location.isNamedByDebugFile) {
      const std::string name = plainFunctionName(*frame.location.function);
      // In glibc they are one function.
      return name == "cfree" && version_ >= 2 ? "free" : name;
    }
    isComplete_ = false;
    // Libraries are unpacked under random names.
    return replaceAll(moduleName(frame).value_or("?"), R"([-_\d]*\..*|\d{4,}.*)", "");
  }

  std::string blamedFunction() {
    const auto blamed = blamedFrame();
    const auto& frames = site_.stack.nativeFrames;
    if (!blamed || *blamed == frames.size() || frames[*blamed].position != 0) return javaCode();
    // A log has no inlined functions.
    auto frame = frames.begin() + static_cast<std::ptrdiff_t>(*blamed);
    while (frame->location.isInlined)
      ++frame;
    return nameOf(*frame);
  }

  /// Names the method too, unless it is the application's, which the signature has anyway.
  std::string javaCode() {
    const auto& frames = site_.stack.frames;
    if (frames.empty()) return isComplete_ = false, "?";
    const auto newest = std::ranges::find_if(frames, [](const StackFrame& frame) {
      return frame.kind != FrameKind::Inlined && !frame.location.method.isHidden();
    });
    const auto place = applicationCaller();
    if (version_ < 2 || newest == frames.end() ||
        (place && place->method == newest->location.method))
      return "Java code";
    // Generated classes are numbered in the order of their first use.
    return "Java code in " +
           replaceAll(stableName(newest->location), R"((Accessor|Proxy)\d+)", "\\1");
  }

  std::optional<JavaLocation> applicationCaller() const {
    JavaStack physical = site_.stack;
    std::erase_if(physical.frames,
                  [](const StackFrame& frame) { return frame.kind == FrameKind::Inlined; });
    return newestApplicationFrame(physical);
  }

  /// The stack may run out at any point of the recursion, so all its functions are named.
  std::string recursingFunctions() {
    constexpr std::size_t kWindow = 64;
    constexpr int kFewestCalls = 3;
    std::map<Address, int> calls;
    std::set<std::string> names;
    const auto frames = std::span(site_.stack.nativeFrames).subspan(site_.nativeFrame.value_or(0));
    for (const NativeFrame& frame : frames.first(std::min(frames.size(), kWindow))) {
      if (frame.position == 0 && !frame.location.isInlined &&
          ++calls[frame.offset.value_or(0)] == kFewestCalls)
        names.insert(nameOf(frame));
    }
    return names.empty() ? blamedFunction() : fmt::to_string(fmt::join(names, " | "));
  }

  Signature withJavaCaller(const std::string& kind, const std::string& head) const {
    Signature signature{kind + ": " + head, isComplete_};
    const auto place = applicationCaller();
    if (place) signature.text += " < " + stableName(*place);
    if (!place && site_.stack.end != StackEnd::Complete && crash_.thread &&
        !crash_.thread->isNative())
      signature.isComplete = false;
    return signature;
  }

  const Crash& crash_;
  const CrashSite& site_;
  int version_;
  bool isComplete_ = true;
};

}  // namespace

EarlierSignatures sameInEveryVersion(const std::string& signature) {
  EarlierSignatures all;
  all.fill(signature);
  return all;
}

std::string keyOfEarlierSignature(std::size_t index) {
  return fmt::format("signature_v{}", index + 1);
}

Signature signatureOf(const Crash& crash, const CrashSite& site) {
  Signature signature = CrashSignatureBuilder(crash, site, kSignatureVersion).build();
  for (int version = 1; std::string & text : signature.earlier) {
    text = CrashSignatureBuilder(crash, site, version++).build().text;
  }
  return signature;
}

std::string signatureOf(const Trigger& trigger) {
  const auto place =
      trigger.thread ? newestApplicationFrame(trigger.thread->stack()) : std::nullopt;
  return "exception: " + *trigger.exception + (place ? " < " + stableName(place) : "");
}

}  // namespace jdump::analysis
