// What the instruction of a fault did, and what its address is.
#include <fmt/format.h>

#include <map>

#include "analysis/crash/crash_scene.h"
#include "analysis/threads/native_frames.h"
#include "util/text.h"
#include "util/unreachable.h"

namespace jdump::analysis {
namespace {

using FaultAction = FaultingInstruction::Action;
using PlaceKind = FaultPlace::Kind;

CrashReason certain(Sentence gist, Sentence cause, std::string next = "") {
  return {std::move(gist),
          {{std::move(cause), true}},
          next.empty() ? Sentence() : Sentence{std::move(next)}};
}

/// A large frame steps over the guard. Code that has a stack of its own faults elsewhere than
/// there.
std::optional<std::uint64_t> bytesBeyondStack(const CrashScene& scene) {
  constexpr Address kGuard = 64 << 10;
  constexpr Address kLargestFrame = 256 << 20;
  const Crash& crash = scene.crash;
  if (crash.signal != "SIGSEGV" || !crash.stackPointer || !crash.thread ||
      crash.thread->stackSections().empty() || crash.thread->isVirtual())
    return std::nullopt;
  const Address beyond = crash.thread->stackSections().front().base - *crash.stackPointer;
  const bool isInFrame =
      crash.faultAddress ? *crash.faultAddress - *crash.stackPointer + kGuard < beyond + 2 * kGuard
                         : !scene.evidence.place || scene.evidence.place->address >> 47 == 0;
  return beyond >= kGuard && beyond < kLargestFrame && isInFrame ? std::optional(beyond)
                                                                 : std::nullopt;
}

bool hasOverflowed(const CrashScene& scene) {
  return scene.site.isStackOverflow || scene.crash.signal == "EXCEPTION_STACK_OVERFLOW" ||
         bytesBeyondStack(scene);
}

/// "libcodec.so", for the code that raised the signal.
std::string libraryAtFault(const CrashScene& scene) {
  return scene.frames.empty() ? "" : moduleName(scene.frames.front()).value_or("");
}

CrashReason explainIllegal(const CrashScene& scene, const FaultingInstruction& instruction) {
  const std::string library = libraryAtFault(scene);
  if (instruction.action == FaultAction::Trap)
    return certain({"a trap that the code set itself"},
                   {instruction.text + " is put where a check has failed, or where the compiler "
                                       "found that the code must never get"});
  if (instruction.extension.empty() || !scene.isSignal("SIGILL", "EXCEPTION_ILLEGAL_INSTRUCTION"))
    return {};
  return certain(
      {fmt::format("{} needs {}, which this processor lacks",
                   library.empty() ? "generated code" : library, instruction.extension)},
      {fmt::format("{} is an instruction of {}", instruction.text, instruction.extension)},
      library.empty()
          ? "The VM took the processor to have it. Turn it off, as with -XX:UseAVX=2."
          : "Use a build of " + library + " for older processors: build it without -march=native.");
}

bool isMisaligned(const CrashScene& scene) {
  constexpr std::uint32_t kSmallestVector = 16;
  const auto& instruction = scene.evidence.instruction;
  if (scene.crash.code == "BUS_ADRALN") return true;
  // x86 gives no address then, though the address is one that a process can have.
  return instruction && instruction->address && instruction->size >= kSmallestVector &&
         scene.crash.faultAddress.value_or(UINT64_MAX) == UINT64_MAX &&
         *instruction->address >> 47 == 0 && *instruction->address % instruction->size != 0;
}

/// "a write", or "an access" if the instruction is not known.
std::string accessOf(const CrashScene& scene) {
  if (scene.site.isBadCall) return "a call";
  const auto& instruction = scene.evidence.instruction;
  const FaultAction action = instruction ? instruction->action : FaultAction::Other;
  return action == FaultAction::Write                                 ? "a write"
         : action == FaultAction::Read || action == FaultAction::Jump ? "a read"
                                                                      : "an access";
}

/// "a write to", or "a read of".
std::string accessToText(const CrashScene& scene) {
  return accessOf(scene) + (accessOf(scene) == "a read" ? " of" : " to");
}

CrashReason explainMappedFile(const CrashScene& scene, const FaultPlace& place) {
  const std::string_view name = util::fileNameOf(place.path);
  const bool isWrite = accessOf(scene) == "a write";
  CrashReason reason{
      {accessToText(scene) + " a mapped file, whose page the system could not supply"}};
  if (!name.empty())
    reason = certain({fmt::format("{} the mapped file {}, ", accessToText(scene), name),
                      Size{place.offset}, " into its ", Size{place.size}},
                     {"the system could not supply that page of " + place.path});
  const auto has = [&](std::string_view word) {
    return place.path.find(word) != std::string::npos;
  };
  if (has("hsperfdata")) {
    reason.next = {"That file's disk is full. Free some of it, or set -XX:+PerfDisableSharedMem."};
  } else if (has(".jar") || has(".zip") || has(".so") || has(".jsa") || name == "modules") {
    reason.next = {
        "The file was overwritten while the JVM used it. Replace it by renaming a new "
        "one into its place, or stop the JVM first."};
  } else {
    reason.next = {isWrite
                       ? "The file's disk is full, or the file was cut short while it was mapped."
                       : "The file was cut short while it was mapped, or its disk has failed."};
  }
  return reason;
}

/// Before the loader has added the library's base, its table of imports has such values.
bool isOffsetInCaller(const CrashScene& scene, Address address) {
  constexpr Address kHeaders = 0x400;
  constexpr Address kPlaceInEntry = 6;
  const NativeFrame* caller = scene.newestOf(util::LibraryOwner::Program);
  return caller != nullptr && address >= kHeaders && address < caller->offset.value_or(0) &&
         address % 16 == kPlaceInEntry;
}

CrashReason explainBadCall(const CrashScene& scene, const FaultPlace& place) {
  const std::string unloaded(util::fileNameOf(scene.evidence.unloadedLibrary));
  if (place.address == 0) return {{"a call through a null function pointer"}};
  if (isOffsetInCaller(scene, place.address))
    return {
        {"a call to an address that lacks the base of its library"},
        {{{"that library's file was written over while it was loaded"}}},
        {"Unpack each copy of the library to a name of its own, or rename a new file into place."}};
  if (place.kind == PlaceKind::Data || place.kind == PlaceKind::ReadOnly)
    return {
        {"a call to memory that is data, and not code"},
        {{{"the pointer to the function, or the object that has it, was freed or overwritten"}}}};
  if (place.kind != PlaceKind::Unmapped && place.kind != PlaceKind::Reserved &&
      place.kind != PlaceKind::PastEnd && unloaded.empty())
    return {};
  CrashReason reason{{"a call to an address at which nothing is mapped"}};
  // Libraries lie at high addresses.
  if (place.address >> 40 != 0x7f && unloaded.empty()) return reason;
  reason.causes = {{{unloaded.empty() ? "its code was unloaded or freed, as when a library goes "
                                        "with its class loader, or a callback with its object"
                                      : "it was in " + unloaded + ", which the VM has unloaded"}}};
  reason.next = {
      "Stop a library's threads and callbacks before it is unloaded, and keep each "
      "callback alive for as long as native code has it."};
  return reason;
}

}  // namespace

CrashReason explainInstruction(const CrashScene& scene) {
  const auto& instruction = scene.evidence.instruction;
  if (scene.crash.code == "FPE_INTDIV" || scene.crash.signal == "EXCEPTION_INT_DIVIDE_BY_ZERO") {
    const bool isOverflow = instruction && instruction->divisor.value_or(0) != 0;
    return {{isOverflow ? "a division whose result is too large" : "a division by zero"}};
  }
  if (!instruction || hasOverflowed(scene)) return {};
  if (!scene.evidence.place) return explainIllegal(scene, *instruction);
  if (instruction->size == 0) return {};
  Sentence what{instruction->text,
                instruction->action == FaultAction::Write ? " writes " : " reads ",
                Count{instruction->size, "byte"}};
  if (instruction->base)
    append(what, {fmt::format(" through {}, which is {:#x}", instruction->baseRegister,
                              *instruction->base)});
  return {{}, {{std::move(what), true}}};
}

CrashReason explainAddress(const CrashScene& scene) {
  if (!scene.evidence.place || hasOverflowed(scene)) return {};
  const FaultPlace& place = *scene.evidence.place;
  const std::string access = accessOf(scene);
  if (isMisaligned(scene))
    return {
        {access + " that is not aligned as its instruction requires"},
        {},
        {"Align the data, or copy it with memcpy() in place of casting the pointer. If it is on "
         "the stack, a caller has left that misaligned."}};
  if (scene.site.isBadCall && place.kind != PlaceKind::InFile) {
    if (CrashReason reason = explainBadCall(scene, place); !reason.gist.empty()) return reason;
  }
  const auto likely = [&](const std::string& gist, std::string cause) {
    return CrashReason{{access + gist}, {{{std::move(cause)}}}};
  };
  switch (place.kind) {
    case PlaceKind::Null: return {{access + " through a null pointer"}};
    case PlaceKind::Poison:
      return likely(" through a pointer that is a fill pattern",
                    "it was read from memory that had been freed, or never set");
    case PlaceKind::Text:
      return likely(" through a pointer whose bytes are text",
                    "a string was written over it, past the end of a buffer or into freed memory");
    case PlaceKind::Truncated:
      return {{access + " through a pointer that seems cut to 32 bits"},
              {{{fmt::format("it is the low half of {:#x}", place.intended)}}},
              {"Keep pointers in a long, never in an int, and declare each C function that returns "
               "one."}};
    case PlaceKind::BitFlip:
      return likely(" through a pointer with one wrong bit",
                    fmt::format("it was {:#x}; if other crashes differ, test the machine's memory",
                                place.intended));
    case PlaceKind::InFile: return explainMappedFile(scene, place);
    case PlaceKind::ReadOnly:
      if (access != "a write") return {};
      return {{"a write to read-only memory" +
               (place.path.empty() ? "" : " of " + std::string(util::fileNameOf(place.path)))}};
    case PlaceKind::PastEnd:
      return {{access + " just past the end of a mapping of ", Size{place.size}},
              {{{"a length or an index is too large for its buffer, or what followed was freed"}}}};
    case PlaceKind::FreedBlock:
      return {{accessToText(scene) + " a large block of malloc, likely after it was freed"},
              {{{"native code has kept a pointer to memory that is gone, such as that of a direct "
                 "buffer which Java has dropped"}}},
              {"Keep the block, or the buffer that owns it, for as long as native code has its "
               "address."}};
    case PlaceKind::Reserved:
      return {{accessToText(scene) + " memory that is reserved, and not in use"}};
    case PlaceKind::Unmapped:
      if (place.address >> 47 != 0) return {{access + " through a value that is no address"}};
      return {{accessToText(scene) + " memory that is not mapped, or no longer is"}};
    case PlaceKind::Data:
    case PlaceKind::Unknown: return {};
  }
  util::unreachable();
}

CrashReason explainStackOverflow(const CrashScene& scene) {
  constexpr std::size_t kRecursion = 20;
  if (!hasOverflowed(scene)) return {};
  CrashReason reason;
  const auto& thread = scene.crash.thread;
  if (const auto beyond = bytesBeyondStack(scene); beyond && !scene.frames.empty())
    reason.gist = {"the frame of " + functionAndLibrary(scene.frames.front()) + " reaches ",
                   Size{*beyond}, " past the end of the stack"};
  if (thread && !thread->stackSections().empty())
    reason.causes = {
        {{"the thread has used up its stack of ", Size{thread->stackSections().front().size}},
         true}};
  std::map<std::string, std::size_t> calls;
  for (const NativeFrame& frame : scene.frames) {
    if (frame.module && !frame.location.isInlined) ++calls[functionAndLibrary(frame)];
  }
  const auto most =
      std::ranges::max_element(calls, {}, [](const auto& each) { return each.second; });
  const bool isRecursion = most != calls.end() && most->second >= kRecursion;
  if (isRecursion)
    reason.gist = {most->first + " is on the stack at least ", Count{most->second, "time"}};
  const bool isOfJava = thread && !thread->isNative();
  reason.next = {
      fmt::format("{}, or give the thread more stack{}.",
                  isRecursion ? "Bound that recursion" : "Keep large arrays off the stack",
                  isOfJava ? " with -Xss" : "")};
  return reason;
}

}  // namespace jdump::analysis
