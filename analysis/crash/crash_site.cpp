#include "analysis/crash/crash_site.h"

#include <algorithm>

#include "analysis/threads/frame_selection.h"
#include "analysis/threads/native_frames.h"
#include "util/library_names.h"

namespace jdump::analysis {
namespace {

using Frames = std::span<const NativeFrame>;

Frames nativeFramesAboveJava(const JavaStack& stack) {
  return {stack.nativeFrames.begin(),
          std::find_if(stack.nativeFrames.begin(), stack.nativeFrames.end(),
                       [](const NativeFrame& frame) { return frame.position != 0; })};
}

/// The fault may itself have been in a signal handler, so the oldest signal is not always the
/// crash.
std::size_t countHandlerFrames(Frames frames, const Crash& crash) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    if (frames[i].kind != NativeFrame::Kind::Signal) continue;
    count = i + 1;
    if (count == frames.size() || frames[count].pc != crash.pc) continue;
    // The handler of a signal that was raised ends by raising another, at the same pc.
    if (crash.signal != "SIGABRT") return count;
    break;
  }
  return !frames.empty() && crash.pc && frames.front().pc == crash.pc ? 0 : count;
}

bool endsTheProcess(const NativeFrame& frame) {
  return frame.reportsError || isInSystemLibrary(frame);
}

bool overflowsStack(const Crash& crash) {
  // The guard pages are the lowest of the stack, or lie just below it.
  constexpr Address kGuardReach = 64 << 10;
  constexpr Address kNearPointer = 4096;
  if (crash.cause != Crash::Cause::Fault || crash.signal != "SIGSEGV" || !crash.stackPointer)
    return false;
  const auto isNear = [](Address a, Address b, Address reach) { return a - b + reach < 2 * reach; };
  const Address sp = *crash.stackPointer;
  const auto runner =
      crash.thread && crash.thread->carrier() ? crash.thread->carrier() : crash.thread;
  if (!runner || runner->stackSections().empty())
    return crash.faultAddress && isNear(*crash.faultAddress, sp, kNearPointer);
  // The kernel gives no address when there was no room for a signal's frame.
  const Address end = runner->stackSections().front().base;
  return isNear(crash.faultAddress.value_or(sp), end, kGuardReach) && sp < end + 2 * kGuardReach;
}

// These signals are about the instruction and not about memory, so their address is always the pc.
bool faultsOnFetch(const Crash& crash) {
  return faultsAtPc(crash) && crash.signal != "SIGILL" && crash.signal != "SIGFPE" &&
         crash.signal != "SIGTRAP";
}

}  // namespace

bool faultsAtPc(const Crash& crash) {
  return crash.cause == Crash::Cause::Fault && crash.pc && crash.pc == crash.faultAddress;
}

bool isHeapShortage(const Crash& crash) {
  const std::string what = crash.message.value_or("Java heap");
  return crash.cause == Crash::Cause::OutOfMemory &&
         (what.starts_with("Java heap") || what.starts_with("GC overhead"));
}

CrashSite::CrashSite(const Crash& crash) : isStackOverflow(overflowsStack(crash)) {
  // Any thread may take a signal from outside, so its frames are not worth their symbols.
  if (!crash.thread || crash.cause == Crash::Cause::External) return;
  stack = crash.thread->stack({.nativeFrames = true});
  if (crash.cause == Crash::Cause::Unknown) return;
  const Frames frames = nativeFramesAboveJava(stack);
  const bool isFault = crash.cause == Crash::Cause::Fault;
  const bool wasHandled = crash.pc || (crash.signal && crash.signal != "SIGABRT");
  if (wasHandled) errorHandlingFrames = countHandlerFrames(frames, crash);
  interruptedFrame = errorHandlingFrames;
  std::size_t blamed = interruptedFrame;
  isInStub = blamed < frames.size() && frames[blamed].kind == NativeFrame::Kind::Stub;
  isBadCall = faultsOnFetch(crash) && !isInStub;
  if (isBadCall && blamed < frames.size() && frames[blamed].pc == crash.pc) ++blamed;
  if (!isFault) {
    // Inlined functions go with the one that holds them.
    for (std::size_t i = blamed;
         i < frames.size() && (frames[i].location.isInlined || endsTheProcess(frames[i])); ++i) {
      if (!frames[i].location.isInlined) blamed = i + 1;
    }
  }
  if (crash.cause == Crash::Cause::VmError || crash.cause == Crash::Cause::OutOfMemory)
    errorHandlingFrames = blamed;
  // A bridge passes on the calls of any application, so the function that it called is to blame.
  const bool isBridged =
      blamed == frames.size() ? !stack.frames.empty() : isInBridge(frames[blamed]);
  if (crash.cause == Crash::Cause::Abort && isBridged && blamed > errorHandlingFrames &&
      !frames[blamed - 1].callerUnknown)
    bridgeFrame = blamed--;
  if (blamed < frames.size()) nativeFrame = blamed;
}

std::optional<AnyFrame> CrashSite::blamedFrame() const {
  if (nativeFrame) return AnyFrame{.native = &stack.nativeFrames[*nativeFrame]};
  return stack.frames.empty() ? std::nullopt : std::optional(AnyFrame{.java = stack.frames.data()});
}

std::span<const NativeFrame> CrashSite::blamedNativeFrames() const {
  if (!nativeFrame) return {};
  const auto frames = std::span(stack.nativeFrames).subspan(*nativeFrame);
  const auto physical = std::find_if(frames.begin(), frames.end(), [](const NativeFrame& frame) {
    return !frame.location.isInlined;
  });
  return {frames.begin(), physical != frames.end() ? physical + 1 : physical};
}

std::vector<const NativeFrame*> CrashSite::nativeCallers() const {
  constexpr std::size_t kMostCallers = 3;
  std::vector<const NativeFrame*> callers;
  if (!nativeFrame) return callers;
  const NativeFrame* shown = &blamedNativeFrames().back();
  const NativeFrame* oldest = nullptr;
  const Frames frames = nativeFramesAboveJava(stack);
  for (const NativeFrame& frame :
       frames.subspan(std::min(frames.size(), *nativeFrame + blamedNativeFrames().size()))) {
    if (!frame.module || frame.location.isInlined ||
        util::ownerOfLibrary(*frame.module) == util::LibraryOwner::System)
      continue;
    oldest = &frame;
    if (frame.module != shown->module && callers.size() + 1 < kMostCallers)
      callers.push_back(shown = &frame);
  }
  if (oldest != nullptr && oldest != shown && !stack.frames.empty()) callers.push_back(oldest);
  return callers;
}

std::optional<JavaLocation> CrashSite::newestJavaPlace() const {
  return stack.frames.empty() ? std::nullopt : std::optional(stack.frames.front().location);
}

std::optional<JavaLocation> CrashSite::applicationCaller() const {
  const auto place = newestApplicationFrame(stack);
  return place && place->method != stack.frames.front().location.method ? place : std::nullopt;
}

}  // namespace jdump::analysis
