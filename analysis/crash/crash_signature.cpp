#include "analysis/crash/crash_signature.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/signature_names.h"
#include "analysis/threads/frame_selection.h"
#include "analysis/threads/native_frames.h"

namespace jdump::analysis {
namespace {

class CrashSignatureBuilder {
 public:
  CrashSignatureBuilder(const Crash& crash, const CrashSite& site) : crash_(crash), site_(site) {}

  Signature build() && {
    const std::string message = crash_.message.value_or("");
    switch (crash_.cause) {
      case Crash::Cause::External: return {"external: " + crash_.signal.value_or("?")};
      case Crash::Cause::OutOfMemory:
        return {"oom: " + withoutNumbers(message.substr(0, message.find(':')))};
      case Crash::Cause::Unknown:
        return {std::string(kUnknownCause) + crash_.signal.value_or("?"), false};
      case Crash::Cause::VmError:
        return withJavaCaller("vm_error", crash_.source ? vmErrorText(message) : blamedFunction());
      case Crash::Cause::Abort: return withJavaCaller("abort", blamedFunction());
      default:
        if (site_.isStackOverflow) return withJavaCaller("stack_overflow", recursingFunctions());
        return withJavaCaller(crash_.signal.value_or("?"),
                              site_.isBadCall ? "a bad address" : blamedFunction());
    }
  }

 private:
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
    if (frame.kind != NativeFrame::Kind::Function) return "Java code";
    if (frame.location.function && !frame.location.isNamedByDebugFile)
      return plainFunctionName(*frame.location.function);
    isComplete_ = false;
    // Libraries are unpacked under random names.
    return replaceAll(moduleName(frame).value_or("?"), R"([-_\d]*\..*|\d{4,}.*)", "");
  }

  std::string blamedFunction() {
    if (!site_.nativeFrame)
      return site_.stack.frames.empty() ? (isComplete_ = false, "?") : "Java code";
    // A log has no inlined functions.
    auto frame = site_.stack.nativeFrames.begin() + static_cast<std::ptrdiff_t>(*site_.nativeFrame);
    while (frame->location.isInlined)
      ++frame;
    return nameOf(*frame);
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
    JavaStack physical = site_.stack;
    std::erase_if(physical.frames,
                  [](const StackFrame& frame) { return frame.kind == FrameKind::Inlined; });
    const auto place = newestApplicationFrame(physical);
    if (place) signature.text += " < " + stableName(*place);
    if (!place && physical.end != StackEnd::Complete && crash_.thread && !crash_.thread->isNative())
      signature.isComplete = false;
    return signature;
  }

  const Crash& crash_;
  const CrashSite& site_;
  bool isComplete_ = true;
};

}  // namespace

Signature signatureOf(const Crash& crash, const CrashSite& site) {
  return CrashSignatureBuilder(crash, site).build();
}

}  // namespace jdump::analysis
