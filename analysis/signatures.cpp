#include "analysis/signatures.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/places.h"

namespace jdump::analysis {
namespace {

std::string replaced(std::string text, const char* pattern, const char* with) {
  RE2::GlobalReplace(&text, RE2(pattern, RE2::Latin1), with);
  return text;
}

/// Compilers number lambdas and anonymous classes through the whole class.
std::string stableName(const JavaLocation& place) {
  const std::string& holder = place.method.declaringClass().name();
  return replaced(holder.substr(0, holder.find('/')) + "." + place.method.name(), R"(\$\d+\b)", "");
}

std::string withoutBracketed(std::string_view symbol) {
  std::string name;
  int depth = 0;
  for (const char c : symbol) {
    const bool isOperator = depth == 0 && name.find("operator") != std::string::npos && c != '(';
    if (!isOperator && (c == '<' || c == '(' || c == '[')) ++depth;
    if (depth == 0) name += c;
    if (!isOperator && depth > 0 && (c == '>' || c == ')' || c == ']')) --depth;
  }
  return name;
}

class CrashSigner {
 public:
  CrashSigner(const Crash& crash, const CrashSite& site) : crash_(crash), site_(site) {}

  Signature sign() && {
    const std::string message = crash_.message.value_or("");
    switch (crash_.cause) {
      case Crash::Cause::External:
        return {"external: " + crash_.signal.value_or("?")};
      case Crash::Cause::OutOfMemory:
        return {"oom: " + withoutNumbers(message.substr(0, message.find(':')))};
      case Crash::Cause::Unknown:
        return {std::string(kUnknownCause) + crash_.signal.value_or("?"), false};
      case Crash::Cause::VmError:
        return finish("vm_error", crash_.source ? complaint(message) : culprit());
      case Crash::Cause::Abort:
        return finish("abort", culprit());
      default:
        if (site_.isStackOverflow) return finish("stack_overflow", recursion());
        return finish(crash_.signal.value_or("?"), site_.isBadCall ? "a bad address" : culprit());
    }
  }

 private:
  static std::string withoutNumbers(const std::string& text) {
    return replaced(text, R"(\b(0x[0-9a-fA-F]+|\d+)\b)", "N");
  }

  /// The function that complains is inlined in one release and not in the next.
  std::string complaint(const std::string& message) const {
    const std::string file = crash_.source->substr(0, crash_.source->find(':'));
    const std::string gist = replaced(message.substr(0, message.find('\n')),
                                      R"(^fatal error: |(\) failed): .*|\s+$)", "\\1");
    return gist.empty() ? file : file + " " + withoutNumbers(gist);
  }

  std::string nameOf(const NativeFrame& frame) {
    if (frame.kind != NativeFrame::Kind::Function) return "Java code";
    if (frame.location.function && !frame.location.isNamedByDebugFile)
      return plainFunctionName(*frame.location.function);
    isComplete_ = false;
    // Libraries are unpacked under random names.
    return replaced(moduleName(frame).value_or("?"), R"([-_\d]*\..*|\d{4,}.*)", "");
  }

  std::string culprit() {
    if (!site_.nativeFrame)
      return site_.stack.frames.empty() ? (isComplete_ = false, "?") : "Java code";
    // A log has no inlined functions.
    auto frame = site_.stack.nativeFrames.begin() + static_cast<std::ptrdiff_t>(*site_.nativeFrame);
    while (frame->location.isInlined)
      ++frame;
    return nameOf(*frame);
  }

  /// Where in the cycle the stack runs out is chance, so all its functions are named.
  std::string recursion() {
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
    return names.empty() ? culprit() : fmt::to_string(fmt::join(names, " | "));
  }

  Signature finish(const std::string& kind, const std::string& head) const {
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

std::string plainFunctionName(std::string_view symbol) {
  std::string name =
      withoutBracketed(replaced(std::string(symbol), R"(\(anonymous namespace\)::)", ""));
  name = replaced(
      name,
      R"(( +(const|volatile|&+))* *$|\.(cold|isra|part|constprop|lto_priv|llvm|localalias)\b.*)",
      "");
  // A template's name has its return type.
  if (name.find("operator") == std::string::npos) name.erase(0, name.rfind(' ') + 1);
  name = replaced(name, R"(_(sse\d+|ssse3|avx\d*|evex\d*|erms|neon|asimd|sve\d*|power\d+)(_\w*)?$)",
                  "");
  name = replaced(name, R"(^_+(GI_+)?(libc_)?)", "");
  // In glibc they are one function.
  return name == "memmove" ? "memcpy" : name;
}

std::string signatureOf(const Finding& finding) {
  std::set<std::string> names;
  if (finding.gcPressure) names.insert("Java heap");
  // A full pool's odd worker, and a server's threads, are somewhere else the next moment.
  const bool lingers = finding.shutdown == ShutdownWait::ForNonDaemonThreads;
  const auto add = [&](const std::optional<JavaLocation>& place) {
    names.insert(place ? stableName(*place) : "?");
  };
  if (!finding.places.empty() && !lingers) add(finding.places.front().place);
  for (const JavaThread thread : lingers ? finding.threads : std::vector<JavaThread>()) {
    add(entryPlace(thread.stack()));
  }
  for (const JavaThread thread : finding.isCycle() ? finding.threads : std::vector<JavaThread>()) {
    const JavaStack stack = thread.stack({.nativeFrames = thread.isNative()});
    const auto place = applicationPlace(stack);
    const NativeFrame* caller = newestOutsideSystem(stack);
    const bool isNamed = caller != nullptr && caller->location.function;
    names.insert(place     ? stableName(*place)
                 : isNamed ? plainFunctionName(*caller->location.function)
                           : "?");
  }
  return fmt::format("{}: {}", nameOf(finding.kind), fmt::join(names, " | "));
}

Signature signatureOf(const Crash& crash, const CrashSite& site) {
  return CrashSigner(crash, site).sign();
}

}  // namespace jdump::analysis
