// Why real JVMs crashed, from their cores and from their logs.
#include <gmock/gmock.h>

#include <fstream>

#include "test/j9/live.h"
#include "test/support/crashes.h"

namespace jdump::test {
namespace {

using testing::HasSubstr;
using testing::Not;

struct Misuse {
  std::string name;
  /// As Misuses.java knows it.
  std::string kind;
  std::string summary;
  /// A mechanism that comes near, and must not be claimed.
  std::string notClaimed;
  bool isInLog = true;
};

std::ostream& operator<<(std::ostream& out, const Misuse& misuse) { return out << misuse.name; }

const std::vector<Misuse>& misuses() {
  static const std::vector<Misuse> kAll{
      {"closed", "closed", "a Misuses$Store was used after it was closed", "free block", false},
      {"freed", "freed", "the memory of a Misuses$Store was used after it was freed",
       "closed:", false},
      {"open", "open", "a read through a null pointer", "Misuses$Store was"},
      {"short_file", "short_file", "a write to the mapped file queue.seg, 128 KiB into its 512 KiB",
       "past the end"},
      {"past_mapping", "past_mapping", "a read just past the end of a mapping of 4.0 KiB",
       "freed it"},
      {"poison", "0xdddddddddddddddd", "a read through a pointer that is a fill pattern", "text"},
      {"text", "0x656d616e72657375", "a read through a pointer whose bytes are text",
       "fill pattern"},
      {"wild", "0x1234567890abcde8", "a read through a value that is no address", "text"},
      {"truncated", "truncated", "a read through a pointer that seems cut to 32 bits", "wrong bit"},
      {"flipped", "flipped", "a read through a pointer with one wrong bit", "32 bits"},
      {"freed_large", "freed_large", "a read of a large block of malloc, likely after it was freed",
       "wrong bit"},
      {"misaligned", "misaligned", "a read that is not aligned as its instruction requires",
       "no address"},
      {"extension", "useExtension", "libmisuses.so needs XOP, which this processor lacks", "trap"},
      {"double_free", "double_free", "a block was freed twice", "past the end", false},
      {"overrun", "overrun", "something likely wrote past the end of a block of 5,000 bytes",
       "twice", false},
      {"null_id", "passNull", "called CallStaticVoidMethod", "another thread"},
      {"shared_env", "shareEnv", "with the JNIEnv of another thread", "bad argument"},
      {"ended_env", "ended_env", "with the JNIEnv of a thread that has ended", "bad argument"},
      {"uncaught", "throwInCpp",
       "nothing caught a C++ exception from Java_scenarios_Misuses_throwInCpp", "malloc", false},
      {"lost_handler", "lost_handler", "the VM's own handler for that signal has been replaced",
       "Unsafe", false},
  };
  return kAll;
}

Recipe recipeFor(const Misuse& misuse, Recipe recipe) {
  recipe.name += "_" + misuse.name;
  recipe.jvmOptions.push_back("-Dmisuse=" + misuse.kind);
  return recipe;
}

void expectCause(const std::filesystem::path& dump, const Misuse& misuse) {
  const Json crash = jsonReport(dump)["crash"];
  EXPECT_THAT(crash["summary"].text(), HasSubstr(misuse.summary)) << dump;
  EXPECT_THAT(crash.texts({"summary", "causes"}), Not(HasSubstr(misuse.notClaimed))) << dump;
  EXPECT_FALSE(crash["next"].isNull()) << dump;
}

class CrashCause : public WithCrashes, public testing::WithParamInterface<Misuse> {};

TEST_P(CrashCause, IsInTheCoreItsSlimCoreAndItsLog) {
  const Core core(recipeFor(GetParam(), crashRecipe("Misuses")));
  expectCause(core.path(), GetParam());
  const ScratchFolder folder;
  analyze({"slim", core.path(), "-o", folder / "slim"});
  expectCause(folder / "slim", GetParam());
  if (GetParam().isInLog) expectCause(core.errorLog(), GetParam());
  core.discardUnlessFailed();
}

INSTANTIATE_TEST_SUITE_P(, CrashCause, testing::ValuesIn(misuses()), kByName);

void expectCausesOn(const Recipe& recipe, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    const Misuse& misuse = *std::ranges::find(misuses(), name, &Misuse::name);
    const Core core(recipeFor(misuse, recipe));
    expectCause(core.path(), misuse);
    core.discardUnlessFailed();
  }
}

const Recipe kMisuse{
    "misuse", {}, {"Crash"}, {"-Dcrash=Misuses"}, {"--then", "crash", "--no-record"}};

class CrashCauseOnOpenJ9 : public WithOpenJ9 {};

TEST_P(CrashCauseOnOpenJ9, IsInTheCore) {
  expectCausesOn(GetParam(), {"closed", "short_file", "text", "extension"});
}

INSTANTIATE_TEST_SUITE_P(, CrashCauseOnOpenJ9, testing::ValuesIn(onEveryOpenJ9({kMisuse})),
                         kByName);

class CrashCauseOnAarch64 : public testing::TestWithParam<Recipe> {};

TEST_P(CrashCauseOnAarch64, IsInTheCore) { expectCausesOn(GetParam(), {"closed", "short_file"}); }

INSTANTIATE_TEST_SUITE_P(Aarch64, CrashCauseOnAarch64, testing::ValuesIn(onAarch64(kMisuse, {21})),
                         kByName);

using WhoseFault = WithCrashes;

TEST_F(WhoseFault, IsInTheNextStep) {
  const auto crashOf = [](const std::string& kind) {
    return jsonReport(Core(crashRecipe(kind)).path())["crash"].texts({"summary", "causes", "next"});
  };
  EXPECT_THAT(crashOf("jni"), HasSubstr("Look at codec::decodeBlock in libfaults.so"));
  EXPECT_THAT(crashOf("division"), HasSubstr("a division by zero"));
  EXPECT_THAT(crashOf("illegal_instruction"), HasSubstr("a trap that the code set itself"));
  EXPECT_THAT(crashOf("stack_overflow"),
              HasSubstr("Bound that recursion, or give the thread more stack with -Xss"));
  EXPECT_THAT(crashOf("compiler"),
              HasSubstr("-XX:CompileCommand=exclude,scenarios.Crash$Poisoned::isSet"));
  EXPECT_THAT(crashOf("unsafe"), HasSubstr("this one came from Crash.poke("));
  EXPECT_THAT(crashOf("hook"), HasSubstr("the VM was shutting down"));
}

TEST_F(WhoseFault, IsInWhatTheProgramDidJustBefore) {
  const auto causesOf = [](const std::string& kind) {
    const Core core(recipeFor({kind, kind, {}, {}}, crashRecipe("Misuses")));
    return jsonReport(core.path())["crash"]["causes"].text();
  };
  EXPECT_THAT(causesOf("goOnAfterThrow"),
              HasSubstr("went on after a java.lang.IllegalStateException"));
  EXPECT_THAT(causesOf("null_array"), HasSubstr("an array's first element"));
}

Json crashOfShortage(const std::string& lines) {
  const ScratchFolder folder;
  std::ofstream(folder / "log")
      << "#\n# There is insufficient memory for the Java Runtime Environment to continue.\n"
         "# Native memory allocation (mmap) failed to map 1073741824 bytes for committing reserved "
         "memory.\n"
         "#\n#  Out of Memory Error (os_linux.cpp:2798), pid=7, tid=8\n#\n"
      << lines;
  return jsonReport(folder / "log")["crash"];
}

std::string summaryOfShortage(const std::string& lines) {
  return crashOfShortage(lines)["summary"].text();
}

TEST(LackOfNativeMemory, IsChargedToTheStacksOfManyThreads) {
  const auto causesWith = [](int threads) {
    std::string lines = "Java Threads: ( => current thread )\n";
    for (int i = 1; i <= threads; ++i) {
      lines += "  0x7f00" + std::to_string(i) +
               "000 JavaThread \"push\" [_thread_blocked, id=" + std::to_string(i + 8) +
               ", stack(0x00007f1000000000,0x00007f1000100000)]\n";
    }
    return crashOfShortage(lines + "\nrlimit: STACK 8192k, AS 4194304k\nVirtual Size: 4000000K\n")
        .texts({"causes"});
  };
  // The thread that failed is one more.
  EXPECT_THAT(causesWith(700), HasSubstr("the stacks of its 701 threads"));
  EXPECT_THAT(causesWith(40), Not(HasSubstr("stacks")));
}

TEST(LackOfNativeMemory, IsChargedToTheLimitThatWasMet) {
  const std::string roomy =
      "Memory: 4k page, physical 16777216k(8388608k free), swap 0k(0k free)\n";
  EXPECT_EQ(summaryOfShortage(roomy), "null");
  EXPECT_EQ(
      summaryOfShortage("Memory: 4k page, physical 16777216k(524288k free), swap 0k(0k free)\n"),
      "the machine had 512 MiB left of its 16.0 GiB of memory and swap");
  EXPECT_THAT(summaryOfShortage(roomy + "CommitLimit: 8388608 kB\nCommitted_AS: 8000000 kB\n"),
              HasSubstr("Linux had promised all but"));
  EXPECT_EQ(summaryOfShortage(roomy + "CommitLimit: 8388608 kB\nCommitted_AS: 9000000 kB\n"),
            "null");
  EXPECT_THAT(
      summaryOfShortage(roomy + "rlimit: STACK 8192k, AS 4194304k\nVirtual Size: 4000000K\n"),
      HasSubstr("ulimit -v allows 4.0 GiB"));
  EXPECT_THAT(summaryOfShortage(
                  roomy + "memory_limit_in_bytes: 1048576 k\nmemory_usage_in_bytes: 1048000 k\n"),
              HasSubstr("the container likely had no room in its 1.0 GiB"));
  EXPECT_THAT(summaryOfShortage("TotalPageFile size 20480M (AvailPageFile size 5M)\n"),
              HasSubstr("Windows had 5.0 MiB left"));
}

}  // namespace
}  // namespace jdump::test
