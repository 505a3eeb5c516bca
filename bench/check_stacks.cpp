// Checks the stacks of the Busy scenario in one core, for bench/running-stacks. Prints a line
// that begins with "!" for each flaw, and then the counts after a "=".
#include <fmt/core.h>

#include <algorithm>
#include <iostream>

#include "bench/bytecode_listing.h"
#include "jdump/jdump.h"

namespace jdump::bench {
namespace {

std::string nameOf(const JavaLocation& location) {
  return fmt::format("{}.{}@{}", location.method.declaringClass().name(), location.method.name(),
                     location.bci.value_or(-1));
}

/// The VM calls these by itself, at whichever instruction needs a class or fails.
bool isCalledByVm(const JavaMethod& method) {
  const std::string& holder = method.declaringClass().name();
  const std::string& name = method.name();
  return name == "<clinit>" || holder == "java.lang.invoke.MethodHandleNatives" ||
         (holder == "java.lang.ClassLoader" &&
          (name == "loadClass" || name == "checkPackageAccess" || name == "addClass")) ||
         (name == "<init>" && holder == "java.lang.ArithmeticException");
}

bool canCall(const JavaLocation& caller, const JavaMethod& callee, BytecodeListing& listing) {
  // Native methods and generated classes have no bytecodes that javap could list.
  const std::string& holder = caller.method.declaringClass().name();
  const bool isGenerated =
      holder.find('/') != std::string::npos || holder.find("$$Lambda") != std::string::npos;
  if (caller.method.isNative() || isGenerated) return true;
  const auto instruction = listing.instructionAt(caller);
  if (!instruction) return false;
  if (isCalledByVm(callee)) return true;
  if (!instruction->starts_with("invoke")) return false;
  if (instruction->starts_with("invokedynamic") ||
      instruction->find("Handle.") != std::string::npos) {
    // JDK 11 does not hide the guards through which a VarHandle is called.
    const auto isGlue = [](JavaMethod method) {
      return method.isHidden() ||
             method.declaringClass().name() == "java.lang.invoke.VarHandleGuards";
    };
    return isGlue(callee) || isGlue(caller.method);
  }
  const std::string name = callee.name() == "<init>" ? "\"<init>\"" : callee.name();
  return instruction->ends_with("." + name + ":" + callee.descriptor()) ||
         instruction->ends_with(" " + name + ":" + callee.descriptor());
}

struct Counts {
  int running = 0;
  int approximate = 0;
  int complete = 0;
  int calls = 0;
  int impossibleCalls = 0;
  int silentEnds = 0;
};

void check(JavaThread thread, BytecodeListing& listing, std::string_view label, Counts& counts) {
  const JavaStack stack = thread.stack();
  const auto& frames = stack.frames;
  for (std::size_t i = 1; i < frames.size(); ++i) {
    ++counts.calls;
    if (canCall(frames[i].location, frames[i - 1].location.method, listing)) continue;
    ++counts.impossibleCalls;
    fmt::print("! {} {}: {} cannot call {}\n", label, thread.name(), nameOf(frames[i].location),
               nameOf(frames[i - 1].location));
  }
  const std::string_view bottom =
      thread.isVirtual() ? "jdk.internal.vm.Continuation.enter@" : "java.lang.Thread.run@";
  const bool atBottom = !frames.empty() && nameOf(frames.back().location).starts_with(bottom);
  // A virtual thread may have yet to get its first turn.
  if (frames.empty() && stack.problems.empty() && thread.isVirtual()) return;
  if (!atBottom) {
    counts.silentEnds += stack.problems.empty() ? 1 : 0;
    fmt::print(
        "! {} {}: {}\n", label, thread.name(),
        stack.problems.empty() ? "ends early without a reason" : stack.problems.front().message);
  }
  if (!thread.state()->has(ThreadState::Runnable)) return;
  ++counts.running;
  counts.complete += atBottom && stack.end == StackEnd::Complete ? 1 : 0;
  counts.approximate += !frames.empty() && frames.front().trust == FrameTrust::Approximate ? 1 : 0;
}

int run(const std::vector<std::string>& arguments) {
  if (arguments.size() != 5) {
    fmt::print(stderr, "usage: check-stacks CORE JDK CLASS_PATH CACHE_FOLDER LABEL\n");
    return 2;
  }
  const auto dump = open(arguments[0]);
  const auto runtime = dump ? dump->runtime() : dump.problem();
  if (!runtime) {
    fmt::print(stderr, "{}: {}\n", arguments[4], runtime.problem().message);
    return 1;
  }
  BytecodeListing listing(arguments[1], arguments[2], arguments[3]);
  Counts counts;
  for (const JavaThread thread : runtime->threads()) {
    if (thread.name().starts_with("busy-")) check(thread, listing, arguments[4], counts);
  }
  fmt::print("= {} {} {} {} {} {}\n", counts.running, counts.approximate, counts.complete,
             counts.calls, counts.impossibleCalls, counts.silentEnds);
  return 0;
}

}  // namespace
}  // namespace jdump::bench

int main(int argc, char** argv) try {
  return jdump::bench::run({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
