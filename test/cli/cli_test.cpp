#include <gmock/gmock.h>

#include "test/support/both_vms.h"
#include "test/support/core_file.h"
#include "test/support/slim.h"

namespace jdump::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

Strings namesShown(const fs::path& core, const Strings& arguments) {
  Strings names;
  for (const Json& thread : jsonReport(core, arguments)["threads"].items()) {
    names.push_back(thread["name"].text());
  }
  return names;
}

void expectRefusal(const Strings& arguments, int status, const std::string& cause) {
  const Outcome outcome = analyze(arguments);
  EXPECT_EQ(outcome.status, status) << cause;
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(linesOf(outcome.err), ElementsAre(HasSubstr(cause)));
}

TEST(Cli, SaysInOneLineWhyAFileCannotBeAnalysed) {
  const ScratchFolder folder;
  expectRefusal({folder / "absent"}, 3, "absent: No such file or directory");
  expectRefusal({folder / "two\nlines"}, 3, "two\\u000alines");
  expectRefusal({folder.path()}, 3, "it is a directory");
  expectRefusal({"/dev/null"}, 3, "not a regular file");
  expectRefusal({writeFile(folder / "empty", "")}, 3, "the file is empty");
  expectRefusal({writeFile(folder / "notes", "some text")}, 3, "not a core dump");
  expectRefusal({writeFile(folder / "stump", "\177ELF\2\1")}, 3, "cut short");
  expectRefusal({buildFolder() / "jdump-analyze"}, 3, "program or library, not a core dump");
}

TEST(Cli, SaysThatAFileMayNotBeRead) {
  const ScratchFolder folder;
  const fs::path core = writeFile(folder / "core", CoreBuilder().bytes());
  fs::permissions(core, fs::perms::none);
  Strings command{buildFolder() / "jdump-analyze", core};
  // Root must first give up its right to read anything.
  if (geteuid() == 0)
    command.insert(command.begin(), {"setpriv", "--bounding-set=-dac_override,-dac_read_search"});
  const Outcome outcome = run(command);
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(linesOf(outcome.err), ElementsAre(HasSubstr("Permission denied")));
}

TEST(Cli, RefusesWrongUsage) {
  expectRefusal({"deadlocks"}, 2, "name the core dump");
  expectRefusal({"threads", "a", "b"}, 2, "only one");
  expectRefusal({"triage"}, 2, "name the dumps or folders");
  expectRefusal({"triage", ".", "--format", "jstack"}, 2, "json, junit, markdown, text");
  expectRefusal({"triage", ".", "--mixed"}, 2, "not for triage");
  expectRefusal({"core", "--known", "/no/such/list"}, 2, "No such file");
  expectRefusal({"deadlock", "core"}, 2, "'deadlock' is not a command");
  expectRefusal({"core", "--form", "json"}, 2, "--form");
  expectRefusal({"core", "--format", "xml"}, 2, "json, jstack, text");
  expectRefusal({"core", "--state", "STUCK"}, 2, "'STUCK' is not a state");
  expectRefusal({"core", "--fail-on", "deadlock,"}, 2, "'' is not a kind");
  expectRefusal({"core", "--jdk", "/no/such/folder"}, 2, "no such directory");
}

TEST(Cli, HasHelpAndAVersion) {
  EXPECT_THAT(analyze({"--help"}).out, HasSubstr("--fail-on"));
  EXPECT_THAT(analyze({"--version"}).out, testing::StartsWith("jdump-analyze 0."));
}

TEST(Cli, EachCommandHasItsOwnOptions) {
  EXPECT_THAT(analyze({"objects", "--help"}).out,
              testing::AllOf(testing::StartsWith("Usage: jdump-analyze objects CORE CLASS"),
                             HasSubstr("--top"), testing::Not(HasSubstr("--fail-on"))));
  expectRefusal({"core", "--top", "3"}, 2, "--top is not for threads, but for objects");
  expectRefusal({"slim", "--pid", "1", "-o", "x"}, 2, "--pid is not for slim");
  expectRefusal({"hprof", "core", "--format", "json"}, 2, "--format is not for hprof");
  expectRefusal({"compare", "a", "b", "--count", "2"}, 2, "for compare --pid");
}

TEST(Cli, CommandsGiveOneDocumentWithAllSomeOrNoneOfTheThreads) {
  const fs::path core = Core::deadlocked().path();
  EXPECT_EQ(analyze({core}).out, analyze({"threads", core}).out);
  EXPECT_THAT(namesShown(core, {"threads"}), testing::Contains("main"));
  EXPECT_THAT(namesShown(core, {"deadlocks"}),
              ElementsAre("transfer", "auditor", "teller-1", "teller-2", "teller-3"));
  EXPECT_THAT(namesShown(core, {"info"}), testing::IsEmpty());
  EXPECT_EQ(jsonReport(core, {"info"})["findings"].text(), jsonReport(core)["findings"].text());
}

TEST(Cli, JsonHasTheVerdictThatTheTextBeginsWith) {
  const fs::path core = Core::deadlocked().path();
  EXPECT_EQ(jsonReport(core)["verdict"].texts({"kind", "headline"}),
            "deadlock " + linesOf(analyze({core}).out).at(0));
}

TEST(Cli, FiltersChooseThreadsButChangeNoFinding) {
  const fs::path core = Core::deadlocked().path();
  EXPECT_THAT(namesShown(core, {"--thread", "teller-[13]", "--thread", "m?in"}),
              ElementsAre("main", "teller-1", "teller-3"));
  EXPECT_THAT(namesShown(core, {"--thread", "*r", "--state", "blocked"}),
              ElementsAre("transfer", "auditor"));
  EXPECT_THAT(namesShown(core, {"--frame", "Deadlock.flush"}), ElementsAre("auditor"));
  EXPECT_THAT(namesShown(core, {"--frame", "scenarios.*.total", "--thread", "*-2"}),
              ElementsAre("teller-2"));
  EXPECT_EQ(namesShown(core, {"--state", "BLOCKED_ON_MONITOR_ENTER"}).size(), 5U);
  EXPECT_EQ(jsonReport(core, {"--thread", "none"})["findings"].items().size(), 1U);
  EXPECT_EQ(analyze({core, "--thread", "none", "--fail-on", "deadlock"}).status, 1);
}

class InfoSecrets : public OnBothVms {};

TEST_P(InfoSecrets, AreThePropertiesTheClassPathAndTheEnvironment) {
  const ScratchFolder folder;
  const Json settings = jsonReport(core(), {"info", "--secrets"})["settings"];
  const auto valueOf = [&](std::string_view list, std::string_view name) {
    return settings[list].itemWith("name", name)["value"].text();
  };
  EXPECT_EQ(valueOf("properties", "password"), "swordfish");
  EXPECT_THAT(valueOf("properties", "java.class.path"), HasSubstr("scenarios.jar:"));
  EXPECT_EQ(valueOf("environment", "MALLOC_ARENA_MAX"), "1");
  EXPECT_THAT(analyze({"info", core(), "--secrets"}).out, HasSubstr("swordfish"));
  for (const std::string format : {"text", "json", "html"}) {
    EXPECT_THAT(analyze({"info", core(), "--format", format}).out,
                testing::Not(HasSubstr("swordfish")));
  }
  EXPECT_EQ(jsonReport(makeSlim(core(), folder / "with", {"--secrets"}),
                       {"info", "--secrets"})["settings"]
                .text(),
            settings.text());
  const Json without =
      jsonReport(makeSlim(core(), folder / "without"), {"info", "--secrets"})["settings"];
  EXPECT_EQ(without.texts({"properties", "environment"}), "[] []");
  EXPECT_THAT(without["problems"].text(), HasSubstr("--secrets"));
}

INSTANTIATE_TEST_SUITE_P(
    , InfoSecrets,
    testing::ValuesIn(onBothVms({"settings", {}, {"Deadlock"}, {"-Dpassword=swordfish"}}, {8, 25})),
    kByName);

TEST(Cli, FailsOnlyOnWhatWasAskedAndFound) {
  const fs::path core = Core::deadlocked().path();
  EXPECT_EQ(analyze({core}).status, 0);
  EXPECT_EQ(analyze({core, "--fail-on", "crash,incomplete,timed_cycle"}).status, 0);
  EXPECT_EQ(analyze({core, "--fail-on", "crash,deadlock"}).status, 1);
}

class HealthyProcess : public testing::TestWithParam<Recipe> {};

TEST_P(HealthyProcess, HasNoFinding) {
  const Core core(GetParam());
  const Json report =
      jsonReport(core.path(), {"--fail-on", "deadlock,timed_cycle,crash,incomplete"});
  EXPECT_EQ(report.texts({"findings", "problems"}), "[] []");
  EXPECT_EQ(core.live()["deadlocked"].text(), "[]");
  EXPECT_EQ(report["runtime"]["safepoint"]["not_stopped"].text(), "[]");
  const bool isSnapshot = GetParam().name.ends_with("gcore") || !kernelWritesCores();
  EXPECT_EQ(isSnapshot ? report["crash"].text() : report["crash"].texts({"cause", "signal"}),
            isSnapshot ? "null" : "external SIGABRT");
}

std::vector<Recipe> healthyProcesses() {
  std::vector<Recipe> recipes;
  for (const Jdk& jdk : allJdks()) {
    recipes.push_back(Recipe{jdk.label + "_healthy", jdk, {"States"}}.lean());
    if (jdk.release < 17 || jdk.release == 21 || !jdk.suitsGcore()) continue;
    recipes.push_back(
        Recipe{jdk.label + "_healthy_gcore", jdk, {"States"}}.lean().with({"--dumper", "gcore"}));
  }
  return recipes;
}

INSTANTIATE_TEST_SUITE_P(, HealthyProcess, testing::ValuesIn(healthyProcesses()), kByName);

TEST(Cli, GlobsMatchCharactersInAnyLocale) {
  const Core core(Recipe{"healthy", requiredJdk(17), {"States"}}.lean());
  const Outcome outcome =
      run({"env", "LC_ALL=C", buildFolder() / "jdump-analyze", core.path(), "--thread", "caf?"});
  EXPECT_THAT(outcome.out, HasSubstr("\n\"café\" #"));
}

TEST(Cli, WritesAWholeFileOrNone) {
  const ScratchFolder folder;
  const fs::path core = Core::deadlocked().path();
  const fs::path report = folder / "my report.txt";
  EXPECT_EQ(analyze({core, "-o", report}).out, "");
  EXPECT_EQ(readFile(report), analyze({core}).out);

  expectRefusal({folder / "absent", "-o", report}, 3, "No such file");
  const Outcome tooBig =
      run({"bash", "-c", R"(trap '' XFSZ; ulimit -f 1; exec "$@")", "-",
           buildFolder() / "jdump-analyze", core, "--format", "json", "-o", report});
  EXPECT_EQ(tooBig.status, 3);
  EXPECT_EQ(readFile(report), analyze({core}).out);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);

  expectRefusal({core, "-o", folder / "absent/report"}, 3, "cannot write");
  expectRefusal({core, "-o", "/dev/full"}, 3, "No space left");
  expectRefusal({report, "-o", report}, 2, "the core dump itself");
  expectRefusal({"triage", folder.path(), "-o", core}, 2, "-o names a dump");
}

}  // namespace
}  // namespace jdump::test
