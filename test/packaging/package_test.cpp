// The .deb, unpacked outside the checkout and used as a new user would.
#include <gmock/gmock.h>
#include <re2/re2.h>

#include "test/support/cores.h"

namespace jdump::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// What bash offers for the last of the words.
Strings completionsOf(const Strings& words) {
  return linesOf(
      outputOf(Strings{"bash", "-c",
                       R"(source "$0"; cd /proc/sys; COMP_WORDS=(jdump-analyze "$@") COMP_CWORD=$#
                                    _jdump_analyze; printf '%s\n' "${COMPREPLY[@]}")",
                       sourceFolder() / "packaging/completion.bash"} +
               words));
}

TEST(Package, AnalysesACoreAndBuildsTheExample) {
  const ScratchFolder folder;
  outputOf({"cpack", "--config", buildFolder() / "CPackConfig.cmake", "-B", folder / "made"});
  std::filesystem::path deb;
  for (const auto& entry : std::filesystem::directory_iterator(folder / "made")) {
    if (entry.path().extension() == ".deb") deb = entry.path();
  }
  EXPECT_THAT(outputOf({"dpkg-deb", "--field", deb, "Depends"}),
              AllOf(HasSubstr("libc6 (>="), HasSubstr("libdw1"), HasSubstr("libarchive13"),
                    HasSubstr("libzydis"), Not(HasSubstr("llvm")), Not(HasSubstr("jdk"))));
  outputOf({"dpkg-deb", "--extract", deb, folder / "root"});
  const auto prefix = folder / "root/usr";
  const auto core = Core::deadlocked().path();
  EXPECT_THAT(outputOf({prefix / "bin/jdump-analyze", core}), testing::StartsWith("DEADLOCK"));
  for (const char* file : {"lib/libjdump.so", "share/jdump/report.schema.json",
                           "share/bash-completion/completions/jdump-analyze"}) {
    EXPECT_TRUE(is_regular_file(prefix / file)) << file;
  }
  const Outcome manual =
      run({"man", "--warnings", "--local-file", prefix / "share/man/man1/jdump-analyze.1.gz"});
  EXPECT_EQ(manual.err, "");
  EXPECT_THAT(manual.out, HasSubstr("EXIT STATUS"));

  outputOf({"cmake", "-G", "Ninja", "-S", prefix / "share/doc/jdump/example", "-B",
            folder / "example", "-DCMAKE_PREFIX_PATH=" + prefix.string()});
  outputOf({"cmake", "--build", folder / "example"});
  EXPECT_THAT(
      outputOf({folder / "example/thread-states", core}),
      testing::ContainsRegex("\ntransfer: BLOCKED on scenarios.Deadlock.Audit 0x[0-9a-f]+\n"));
  EXPECT_THAT(run({folder / "example/thread-states", folder / "absent"}).err,
              HasSubstr("No such file"));
  // The headers include only each other and the standard library.
  EXPECT_EQ(run({"grep", "-rhP", R"(^#include (?!"jdump/\w+\.h"|<\w+>))", prefix / "include"}).out,
            "");
}

TEST(Package, DocumentsAndCompletesEveryOption) {
  const std::string help = analyze({"--help"}).out;
  std::string manual = readFile(sourceFolder() / "packaging/jdump-analyze.1");
  std::erase(manual, '\\');
  const std::string usage = readFile(sourceFolder() / "docs/usage.md");
  std::set<std::string> options;
  re2::StringPiece rest(help);
  for (std::string option; RE2::FindAndConsume(&rest, "(--[a-z][-a-z]+)", &option);) {
    options.insert(option);
    EXPECT_THAT(manual, HasSubstr(option));
    EXPECT_THAT(usage, HasSubstr(option));
  }
  EXPECT_THAT(completionsOf({"core", "--"}), testing::UnorderedElementsAreArray(options));
  EXPECT_EQ(completionsOf({"dead"}), Strings{"deadlocks"});
  EXPECT_EQ(completionsOf({"threads", "ker"}), Strings{"kernel"});
  EXPECT_EQ(completionsOf({"triage", "--format", "j"}), (Strings{"json", "junit"}));
  EXPECT_EQ(completionsOf({"--format", "=", "h"}), Strings{"html"});
  EXPECT_EQ(completionsOf({"--fail-on", "crash,dead"}), Strings{"crash,deadlock"});
}

TEST(Suggestions, NameWhatWasProbablyMeant) {
  const std::vector<std::pair<Strings, std::string>> slips{
      {{"histgram", "core"}, "histogram"},
      {{"core", "--fromat", "json"}, "--format"},
      {{"core", "--sys=/"}, "--sysroot"},
      {{"core", "--format", "htm"}, "html"},
      {{"core", "--fail-on", "deadlocks"}, "deadlock"}};
  for (const auto& [arguments, meant] : slips) {
    const Outcome outcome = analyze(arguments);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("did you mean '" + meant + "'?"));
  }
  EXPECT_THAT(analyze({"core", "--verbose"}).err, Not(HasSubstr("did you mean")));
}

}  // namespace
}  // namespace jdump::test
