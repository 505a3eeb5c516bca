// Each kind of crash on real JVMs, from its core and from its log.
#include <gmock/gmock.h>

#include "test/support/crashes.h"

namespace jdump::test {
namespace {

using testing::HasSubstr;
using testing::MatchesRegex;

struct Kind {
  std::string name;
  /// The cause, the signal and the fault's address.
  std::string what;
  std::string thread;
  /// A pattern.
  std::string frame;
  std::string signature;
  bool leavesLog = true;
  std::string test = "null";
  std::vector<int> releases = {17, 25, 27};
};

std::vector<Kind> kinds() {
  const std::string decode = "SIGSEGV: codec::decodeBlock < scenarios.Faults.decode";
  const std::string fault = "fault SIGSEGV 0x8";
  const std::string inlined = "codec::storeByte";
  const std::vector<int> all{8, 11, 17, 21, 25, 26, 27};
  return {
      {"jni", fault, "crasher", inlined, decode, true, "null", all},
      {"jni_nested", fault, "crasher", inlined, decode},
      {"jni_virtual", fault, "virtual-crasher", inlined, decode, true, "null", {21, 25}},
      {"jni_other", fault, "crasher", "codec::encodeBlock",
       "SIGSEGV: codec::encodeBlock < scenarios.Faults.encode"},
      {"native_thread", fault, "<native thread", inlined, "SIGSEGV: codec::decodeBlock"},
      {"unsafe", "fault SIGSEGV 0x18", "crasher", "Unsafe_PutLong",
       "SIGSEGV: Unsafe_PutLong < scenarios.Crash.poke"},
      {"compiled", "fault SIGSEGV 0x18", "crasher", "scenarios.Crash.poke",
       "SIGSEGV: Java code < scenarios.Crash.poke"},
      {"stub",
       "fault SIGSEGV 0x19",
       "crasher",
       "<stub>",
       "SIGSEGV: stub jbyte_disjoint_arraycopy < scenarios.Crash.copy",
       true,
       "null",
       {11, 25}},
      {"hook", fault, "crashing-hook", inlined, decode, true, "null", {17}},
      // With compact headers, the default from 27, the compiler faults in another place.
      {"compiler",
       "fault SIGSEGV 0x1008",
       "C1 CompilerThread0",
       "ciObjectFactory::get",
       "SIGSEGV: ciObjectFactory::get",
       true,
       "null",
       {17, 25}},
      {"bad_pointer", "fault SIGSEGV 0x10", "crasher", "Java_scenarios_Faults_dispatch",
       "SIGSEGV: a bad address < scenarios.Faults.dispatch"},
      {"illegal_instruction",
       "fault SIGILL pc",
       "crasher",
       "codec::transformBlock",
       "SIGILL: codec::transformBlock < scenarios.Faults.transform",
       true,
       "null",
       {25}},
      {"division",
       "fault SIGFPE pc",
       "crasher",
       "codec::scaleBlock",
       "SIGFPE: codec::scaleBlock < scenarios.Faults.scale",
       true,
       "null",
       {17}},
      {"abort", "abort SIGABRT null", "crasher", "codec::checkHeader",
       "abort: codec::checkHeader < scenarios.Faults.validate", false},
      {"double_free", "abort SIGABRT null", "crasher", "Java_scenarios_Faults_release",
       "abort: Java_scenarios_Faults_release < scenarios.Faults.release", false},
      {"stack_overflow", "fault SIGSEGV null", "crasher", "codec::parseNested",
       "stack_overflow: codec::parseNested < scenarios.Faults.parse", false},
      {"oom", "oom SIGABRT null", "crasher", ".+", "oom: Java heap space", true, "null", all},
      {"vm_error", "vm_error SIGABRT null", "crasher", "Exceptions::debug_check_abort.*",
       "vm_error: exceptions.cpp Saw java.util.EmptyStackException, aborting < "
       "scenarios.Crash.lambda$planFor"},
      {"WithJunit4", fault, "Time-limited test", inlined, decode, true,
       "scenarios.WithJunit4.decodes"},
      {"WithJunit5", fault, "worker", inlined, decode, true, "scenarios.WithJunit5.decodes"},
      {"WithTestNg", fault, "crasher", inlined, decode, true, "scenarios.WithTestNg.decodes"},
      // In sid's C library, free() jumps to a function that has no name, and leaves no frame.
      {"WithJna$FreesTwice",
       "abort SIGABRT null",
       "crasher",
       ".*free",
       "abort: free < scenarios.WithJna$FreesTwice.play",
       false,
       "null",
       {17, 25}},
      // Debian's C library has no names for its variants of strlen.
      {"WithJna$Name", "fault SIGSEGV 0x40", "crasher", "__strlen_.*|libc.so.6",
       "SIGSEGV: libc < scenarios.WithJna$Name.play"},
      {"WithJna$Title", "fault SIGSEGV 0x40", "crasher", "__strlen_.*|libc.so.6",
       "SIGSEGV: libc < scenarios.WithJna$Title.play"},
  };
}

struct CrashCase : Recipe {
  Kind kind = {};
};

std::vector<CrashCase> crashCases() {
  std::vector<CrashCase> cases;
  for (const Kind& kind : kinds()) {
    for (const int release : kind.releases) {
      if (findJdk(release)) cases.push_back({crashRecipe(kind.name, release), kind});
    }
  }
  return cases;
}

void expectLogAgrees(const Core& core, const Json& fromCore) {
  const Json report = jsonReport(core.errorLog());
  const auto facts = [](const Json& of) {
    return of["crash"].texts(
               {"cause", "fault_address", "code", "message", "compiling", "signature"}) +
           " " + of["image"].texts({"arch", "pid", "truncated"}) + " " +
           of["runtime"].texts({"version", "application", "options"});
  };
  EXPECT_EQ(facts(report), facts(fromCore));
  const Json thread = crashedThreadOf(fromCore);
  EXPECT_EQ(crashedThreadOf(report)["os_tid"].text(),
            (thread["carrier"].isNull()
                 ? thread
                 : fromCore["threads"].itemWith("id", thread["carrier"].text()))["os_tid"]
                .text());
  if (fromCore["crash"]["cause"].text() != "fault") return;
  const auto registers = [](const Json& of) {
    const Json all = of["crash"]["registers"];
    if (of["image"]["arch"].text() != "aarch64")
      return all.texts({"rip", "rsp", "rax", "rdi", "r15"});
    // A log has HotSpot's names for them.
    return all.text().starts_with("{\"r") ? all.texts({"r0", "r28", "r30"})
                                          : all.texts({"x0", "x28", "x30"});
  };
  EXPECT_EQ(registers(report), registers(fromCore));
}

class Crashes : public WithCrashes, public testing::WithParamInterface<CrashCase> {};

TEST_P(Crashes, HaveTheirSignalThreadFrameAndSignature) {
  const Kind& kind = GetParam().kind;
  const Core core(GetParam());
  const Json report = jsonReport(core.path());
  const Json crash = report["crash"];
  const std::string address = crash["fault_address"].text();
  const bool isAtFrame = address != "null" && address == crash["frame"]["pc"].text();
  EXPECT_EQ(crash.texts({"cause", "signal"}) + " " + (isAtFrame ? "pc" : address), kind.what);
  EXPECT_EQ(analyze({core.path()}).out.find("bad pointer") != std::string::npos,
            kind.name == "bad_pointer");
  EXPECT_THAT(crashedThreadOf(report)["name"].text(), testing::StartsWith(kind.thread));
  EXPECT_EQ(crashedThreadOf(report)["stack_end"].text(), "complete");
  EXPECT_THAT(nameOfFrame(crash["frame"]), MatchesRegex(kind.frame));
  EXPECT_EQ(crash.texts({"signature", "test"}), kind.signature + " " + kind.test);
  EXPECT_EQ(crash["stack_overflow"].isTrue(), kind.name == "stack_overflow");
  EXPECT_EQ(crash["compiling"].text(),
            kind.name == "compiler" ? "scenarios.Crash$Poisoned.isSet" : "null");
  if (kind.name == "double_free") {
    EXPECT_THAT(crash["message"].text(), HasSubstr("double free"));
  }
  Strings findings;
  for (const Json& finding : report["findings"].items()) {
    findings.push_back(finding["signature"].text());
  }
  EXPECT_EQ(findings, kind.name == "oom" ? Strings{"memory: one large request"} : Strings());
  EXPECT_EQ(exists(core.errorLog()), kind.leavesLog);
  if (kind.leavesLog) expectLogAgrees(core, report);
  if (!kind.name.starts_with("With")) expectNativeFramesEqualGdb(core, GetParam().jdk);
  const bool isShared = kind.name == "jni" || kind.name == "jni_other";
  if (!isShared) core.discardUnlessFailed();
}

INSTANTIATE_TEST_SUITE_P(, Crashes, testing::ValuesIn(crashCases()), kByName);

// The emulated machine has no libraries of Java but the JDK's, and divides by zero without a fault.
std::vector<CrashCase> aarch64CrashCases() {
  std::vector<CrashCase> cases;
  if (!findJdk(17)) return cases;
  for (const Kind& kind : kinds()) {
    if (kind.name.starts_with("With") || kind.name == "division") continue;
    Recipe recipe = crashRecipe(kind.name);
    recipe.name = "crash_" + kind.name;
    const int release = std::ranges::count(kind.releases, 25) != 0 ? 25 : 17;
    cases.push_back({onAarch64(recipe, {release}).front(), kind});
  }
  return cases;
}

INSTANTIATE_TEST_SUITE_P(Aarch64, Crashes, testing::ValuesIn(aarch64CrashCases()), kByName);

TEST_F(WithCrashes, ASignalFromOutsideIsNoCrashEvenIfTheVmTakesItForOne) {
  const Core core(crashRecipe("killed"));
  for (const auto& dump : {core.path(), core.errorLog()}) {
    const Json crash = jsonReport(dump, {"--fail-on", "crash"})["crash"];
    EXPECT_EQ(crash.texts({"cause", "signal", "code", "thread", "signature"}),
              "external SIGSEGV SI_USER null external: SIGSEGV");
    EXPECT_GT(crash["sender"].integer(), 0);
  }
  EXPECT_THAT(analyze({core.errorLog()}).out,
              testing::StartsWith("INCOMPLETE  SIGSEGV from outside ended the VM, but "));
  core.discardUnlessFailed();
}

TEST_F(WithCrashes, ASignalThatWasRaisedIsNotBlamedOnItsHandler) {
  const Core core(crashRecipe("raised"));
  EXPECT_EQ(jsonReport(core.path())["crash"].texts({"signal", "signature", "signature_v2"}),
            "SIGBUS abort: codec::checkChecksum < scenarios.Faults.verify "
            "abort: JVM_handle_linux_signal < scenarios.Faults.verify");
  core.discardUnlessFailed();
}

TEST_F(WithCrashes, AForkedChildHasOnlyItsOwnThread) {
  const Core core(crashRecipe("forked"));
  const Json report = jsonReport(core.path());
  EXPECT_EQ(report["crash"].texts({"cause", "signature"}), "abort abort: codec::checkHeader");
  EXPECT_EQ(report["threads"].items().size(), 1U);
  EXPECT_THAT(report["problems"].text(), HasSubstr("a child process that a JVM had forked"));
  core.discardUnlessFailed();
}

TEST_F(WithCrashes, TheTextBeginsWithTheFaultAndLeavesTheHandlerOut) {
  const Core core(crashRecipe("jni"));
  const std::string report = analyze({core.path()}).out;
  EXPECT_THAT(
      report,
      testing::AllOf(
          testing::StartsWith("CRASH  SIGSEGV (SEGV_MAPERR) at address 0x8 in \"crasher\": a write "
                              "through a null pointer\n"),
          HasSubstr("\n  inlined in codec::decodeBlock(int) (faults.cpp:"),
          HasSubstr("\n  called by  scenarios.Faults.decode(Native Method)\n"),
          HasSubstr("  rip 0x"), HasSubstr("\n    in Java_scenarios_Faults_decode (faults.cpp:"),
          testing::Not(HasSubstr("os::abort"))));
  EXPECT_THAT(analyze({core.path(), "--mixed"}).out, HasSubstr("os::abort"));
}

TEST_F(WithCrashes, WithoutSymbolsTheCauseIsKnownAndTheSignatureSaysWhatItLacks) {
  const ScratchFolder nothing;
  const auto describe = [&](const std::string& kind) {
    Recipe recipe = crashRecipe(kind);
    recipe.name += "_bare";
    const Core core(recipe);
    std::string text = jsonReport(core.path(), {"--sysroot", nothing.path()})["crash"].texts(
        {"signature", "signature_complete"});
    core.discard();
    return text;
  };
  EXPECT_EQ(describe("oom"), "oom: Java heap space true");
  EXPECT_EQ(describe("vm_error"), "vm_error: libjvm < scenarios.Crash.lambda$planFor false");
  EXPECT_EQ(describe("jni"), "SIGSEGV: libfaults < scenarios.Faults.decode false");
}

TEST(Crash, IsSeenInASnapshotThatTheVmHadTakenAsItFailed) {
  Recipe recipe = crashRecipe("jni").with({"--dumper", "gcore"});
  recipe.name += "_on_error";
  recipe.jvmOptions.insert(recipe.jvmOptions.end(),
                           {"-XX:OnError=gcore -o core %p", "-XX:-CreateCoredumpOnCrash"});
  const Core core(recipe);
  EXPECT_EQ(jsonReport(core.path())["crash"].texts({"cause", "fault_address", "signature"}),
            "fault 0x8 SIGSEGV: codec::decodeBlock < scenarios.Faults.decode");
  core.discardUnlessFailed();
}

}  // namespace
}  // namespace jdump::test
