// Java stacks laid out word by word, from the newest frame's lowest word.
#include "j9/frames/frame_describer.h"

#include <gmock/gmock.h>

#include "runtime/threads/stack_walk.h"
#include "test/j9/vm_image.h"

namespace jdump::test {
namespace {

using testing::ElementsAre;

class J9Frames : public testing::Test {
 protected:
  static constexpr Address kCallInPc = 0x7000;
  static constexpr Address kCode = 0x900000;
  static constexpr Address kInterpreterReturn = 0x8000;
  static constexpr std::uint64_t kEnd = 0;
  static constexpr std::uint64_t kResolve = 5;
  static constexpr std::uint64_t kJniNative = 7;
  static constexpr std::uint64_t kMethodType = 8;

  J9Frames() { image.setInVm({{"callInReturnPC", kCallInPc}}); }

  Address slot(Address index) const { return stack + 8 * index; }

  /// `outer` at bytecode 25, with `inner` inlined at its bytecode 12, in a frame of two words. Each
  /// holds the lock in one of them.
  void compileOuter() {
    const auto position = [](std::uint64_t bci, std::uint64_t call, std::uint64_t flags) {
      return littleEndian(bci << 15 | (call & 0x1fff) << 2 | flags, 4);
    };
    const std::string calls =
        littleEndian(inner, 8) + position(25, UINT64_MAX, 2) + std::string(4, '\0') + "\x02";
    const std::string maps = littleEndian(0, 2) + position(3, UINT64_MAX, 0) +
                             std::string(9, '\0') + littleEndian(0x30, 2) + position(12, 0, 0) +
                             std::string(8, '\0') + "\x83\x03" + littleEndian(0x40, 2) +
                             position(35, UINT64_MAX, 1);
    const Address atlas = image.put(std::string(48, '\0') + "\x01" + maps);
    image.set(atlas, "J9JITStackAtlas",
              {{"numberOfMaps", 3}, {"numberOfMapBytes", 1}, {"localBaseOffset", -16}});
    const Address metadata =
        image.make("J9JITExceptionTable", {{"startPC", kCode + 0x200},
                                           {"endWarmPC", kCode + 0x300},
                                           {"ramMethod", outer},
                                           {"totalFrameSize", 2},
                                           {"gcStackAtlas", atlas},
                                           {"inlinedCalls", image.put(calls)}});
    const Address table = image.make(
        "J9JITHashTable",
        {{"start", kCode}, {"end", kCode + 0x400}, {"buckets", image.words({0, metadata | 1})}});
    // It lies two levels down: the left child has higher addresses, and the right one lower.
    const Address higher =
        image.make("J9JITHashTable", {{"start", 2 * kCode}, {"end", 2 * kCode + 0x400}});
    image.set(higher, "J9JITHashTable", {{"right", table - (higher + 8)}});
    const Address root = image.make("J9JITHashTable", {{"start", 0x100}, {"end", 0x200}});
    image.set(root, "J9JITHashTable", {{"left", higher - root}});
    linkBelowCode = table + 8;
    image.setInVm(
        {{"jitConfig",
          image.make(
              "J9JITConfig",
              {{"translationArtifacts", image.make("J9AVLTree", {{"rootNode", root}})},
               {"i2jReturnTable", image.words({1, 2, kInterpreterReturn, 4, 5, 6, 7, 8, 9})}})}});
  }

  /// `caller` at bytecode 31, in the four words from `index`, has called compiled code.
  Address callFromInterpreter(Address index) {
    image.write(slot(index), {0, kEnd, 0, 0xa0});
    return image.make("J9VMEntryLocalStorage", {{"i2jState", slot(index) | 1},
                                                {"a0", slot(index + 3)},
                                                {"literals", caller},
                                                {"pc", image.bytecode(caller, 31)}});
  }

  std::vector<std::string> walk(VmImage::Values state, Address records = 0) {
    state["stackObject"] = image.make("J9JavaStack", {{"end", slot(kStackWords)}});
    state["sp"] = slot(0);
    const Address thread = image.make("J9VMThread", state);
    const j9::FrameContext context(image.vm(), image.heap().classes());
    j9::FrameCursor cursor(context, context.stateOfThread(thread));
    j9::FrameDescriber describer(context, image.heap(), slot(kStackWords), records, {});
    const JavaStack walked = runtime::walkStack({}, [&](JavaStack& so) {
      const auto frame = cursor.next();
      if (frame) describer.describe(*frame, false, so.frames);
      return frame.has_value();
    });
    std::vector<std::string> lines;
    for (const StackFrame& frame : walked.frames) {
      constexpr std::array kKinds{"interpreted", "compiled", "inlined", "native"};
      lines.push_back(fmt::format("{} {} {}:{}", kKinds.at(static_cast<std::size_t>(frame.kind)),
                                  frame.location.method.name(), frame.location.bci.value_or(-1),
                                  frame.location.line.value_or(-1)));
      for (const FrameLock& lock : frame.locks) {
        lines.back() += " " + lock.object->javaClass()->name();
      }
    }
    if (walked.end != StackEnd::Complete) lines.push_back(walked.problems.at(0).message);
    return lines;
  }

  static constexpr Address kStackWords = 64;
  VmImage image;
  /// The tree's link to the addresses below the compiled code.
  Address linkBelowCode = 0;
  Address stack = image.words(std::vector<std::uint64_t>(kStackWords));
  Address type = image.javaClass("com/acme/Bank");
  Address native = image.method(type, "read", {.arguments = 1, .modifiers = 0x100});
  Address inner = image.method(type, "inner", {.arguments = 1, .temporaries = 1});
  Address outer = image.method(type, "outer", {.arguments = 1});
  Address caller = image.method(type, "caller", {.arguments = 1});
  Address ledger = image.object(image.javaClass("com/acme/Ledger"));
  Address audit = image.object(image.javaClass("com/acme/Audit"));
};

TEST_F(J9Frames, BytecodesNativesAndCallsFromNativeCode) {
  const Address locked = image.method(type, "locked", {.arguments = 1, .modifiers = 0x20});
  image.write(slot(0), {0xa1});  // a reference that the native method has pushed
  image.write(slot(1), {native, 0, inner, image.bytecode(inner, 19), slot(11), 0xa0});
  image.write(slot(7), {0, kCallInPc, slot(16), 0xa1, 0xa0});
  image.write(slot(12), {0, 0, 0, kJniNative, slot(22) | 2});
  image.write(slot(17), {native, 0, locked, image.bytecode(locked, 20), slot(27), 0xa0});
  image.write(slot(23), {0, kEnd, 0, audit, 0xa0});
  const Address record = image.make(
      "J9MonitorEnterRecord",
      {{"object", ledger}, {"dropEnterCount", 2}, {"arg0EA", slot(kStackWords) - slot(11)}});
  EXPECT_THAT(
      walk({{"pc", kJniNative}, {"literals", 8}, {"arg0EA", slot(6)}}, record),
      ElementsAre("native read -1:-1", "interpreted inner 19:101 com.acme.Ledger com.acme.Ledger",
                  "native read -1:-1", "interpreted locked 20:102 com.acme.Audit"));
}

TEST_F(J9Frames, AMethodTypeFrameAndAnInvisibleOneShowNothing) {
  image.write(slot(0), {0xa1, 1, 1, 0, inner, image.bytecode(inner, 0), slot(14)});
  image.write(slot(7), {3, 0xa1, 0xa0});  // which arguments are references, and the arguments
  image.write(slot(10), {outer, image.bytecode(outer, 39), slot(18) | 2, 0xa1, 0xa0});
  image.write(slot(15), {0, kEnd, 0, 0xa0});
  EXPECT_THAT(walk({{"pc", kMethodType}, {"arg0EA", slot(9)}}),
              ElementsAre("interpreted outer 39:103"));
}

TEST_F(J9Frames, CompiledCodeWithItsInlinedMethodsAndTheirLocks) {
  compileOuter();
  image.write(slot(0), {0, 0x80000 | 11 << 20, 0, kCode + 0x240, slot(5) | 2});
  image.write(slot(5), {ledger, audit, kInterpreterReturn});
  EXPECT_THAT(
      walk({{"pc", kResolve}, {"arg0EA", slot(4)}, {"entryLocalStorage", callFromInterpreter(9)}}),
      ElementsAre("inlined inner 12:101 com.acme.Audit", "compiled outer 25:102 com.acme.Ledger",
                  "interpreted caller 31:103"));
}

TEST_F(J9Frames, TheBitThatAnnouncesMonitorsIsNoReference) {
  compileOuter();
  EXPECT_THAT(j9::JitCode(image.vm()).siteAt(kCode + 0x240)->references, ElementsAre(-16, -8));
}

TEST_F(J9Frames, AMethodThatStopsAtItsEntryHasNoFrameYet) {
  compileOuter();
  image.write(slot(0), {0, 0x80000 | 7 << 20, 0, kCode + 0x208, slot(5) | 2, kCode + 0x210});
  image.write(slot(6), {0, 0, kInterpreterReturn});
  EXPECT_THAT(
      walk({{"pc", kResolve}, {"arg0EA", slot(4)}, {"entryLocalStorage", callFromInterpreter(10)}}),
      ElementsAre("compiled outer 3:100", "interpreted caller 31:103"));
}

TEST_F(J9Frames, ANativeMethodWhoseStackHasGrownHasItsReceiverInTheOldStack) {
  const Address locked = image.method(type, "locked", {.arguments = 1, .modifiers = 0x120});
  image.write(slot(0), {locked, 0x10000, 0, kEnd, 0, image.words({ledger}) | 1});
  EXPECT_THAT(walk({{"pc", kJniNative}, {"arg0EA", slot(5)}}),
              ElementsAre("native locked -1:-1 com.acme.Ledger"));
}

TEST_F(J9Frames, AnOldSlimCoreThatLacksThatReceiverKeepsTheRestOfTheStack) {
  const Address locked = image.method(type, "locked", {.arguments = 1, .modifiers = 0x120});
  const Address oldSlot = image.words({ledger});
  image.leaveOut(oldSlot);
  image.write(slot(0), {locked, 0x10000, caller, image.bytecode(caller, 31), slot(9), oldSlot | 1});
  image.write(slot(6), {0, kEnd, 0, 0xa0});
  EXPECT_THAT(walk({{"pc", kJniNative}, {"arg0EA", slot(5)}}),
              ElementsAre("native locked -1:-1", "interpreted caller 31:103"));
}

TEST_F(J9Frames, AMethodWithABreakpointKeepsItsLinesButNotItsNames) {
  const Address copied =
      image.method(image.javaClass("com/acme/Debugged"), "copied", {.isOutsideItsClass = true});
  const j9::Methods methods(image.vm(), image.heap().classes());
  EXPECT_EQ(methods.at(copied).at(10).line, 101);
  EXPECT_EQ(methods.at(copied).debugInfo, 0U);
  EXPECT_NE(methods.at(outer).debugInfo, 0U);
}

TEST_F(J9Frames, CompiledCodeThatCalledTheInterpreterAndIsToBeDecompiled) {
  compileOuter();
  const Address entry = callFromInterpreter(15);
  image.write(slot(0), {slot(15) | 1, slot(18), caller, image.bytecode(caller, 31), 0, 0x10000000,
                        0, 0xdead, slot(11), 0xa1, 0xa0});
  image.write(slot(11), {0, 0, kInterpreterReturn});
  const Address decompilation =
      image.make("J9JITDecompilationInfo", {{"pcAddress", slot(7)}, {"pc", kCode + 0x210}});
  EXPECT_THAT(
      walk({{"pc", image.bytecode(inner, 5)},
            {"literals", inner},
            {"arg0EA", slot(10)},
            {"j2iFrame", slot(8)},
            {"decompilationStack", decompilation},
            {"entryLocalStorage", entry}}),
      ElementsAre("interpreted inner 5:100", "compiled outer 3:100", "interpreted caller 31:103"));
}

TEST_F(J9Frames, AnOldSlimCoreThatLacksPartOfTheTreeStillLeadsToTheInterpreter) {
  compileOuter();
  image.leaveOut(linkBelowCode);
  image.write(slot(0),
              {0, 0x80000 | 11 << 20, 0, kCode + 0x210, slot(5) | 2, 0, 0, kInterpreterReturn});
  EXPECT_THAT(
      walk({{"pc", kResolve}, {"arg0EA", slot(4)}, {"entryLocalStorage", callFromInterpreter(9)}}),
      ElementsAre("compiled outer 3:100", "interpreted caller 31:103"));
}

TEST_F(J9Frames, ALoopCostsOnlyTheTail) {
  image.write(slot(0), {outer, image.bytecode(outer, 10), slot(3), 0xa0});
  EXPECT_THAT(walk({{"pc", image.bytecode(outer, 0)}, {"literals", outer}, {"arg0EA", slot(3)}}),
              testing::AllOf(testing::Contains("interpreted outer 0:100"),
                             testing::Contains(testing::HasSubstr("not further down the stack"))));
}

TEST_F(J9Frames, AReturnToNowhereIsSaid) {
  compileOuter();
  image.write(slot(0), {0, 0x80000 | 11 << 20, 0, kCode + 0x210, slot(5) | 2, 0, 0, 0x4444});
  EXPECT_THAT(walk({{"pc", kResolve}, {"arg0EA", slot(4)}}),
              ElementsAre("compiled outer 3:100", testing::HasSubstr("returns to 0x4444")));
}

}  // namespace
}  // namespace jdump::test
