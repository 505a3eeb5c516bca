// The command must not be able to tell that it is watched, whatever becomes of the watcher.
#include <gmock/gmock.h>
#include <sys/wait.h>

#include <random>
#include <thread>

#include "test/support/core_file.h"
#include "test/watch/watched.h"

namespace jdump::test {
namespace {

using testing::HasSubstr;

TEST(Wrapper, PassesOnArgumentsStreamsAndStatus) {
  const Watching watching;
  const Strings echo{"sh", "-c", R"(cat; printf '[%s]' "$@"; echo aside >&2; exit 42)",
                     "-",  "",   "--help",
                     "--", "-o", "a b"};
  const Outcome outcome = run(watching.inFolder(Strings{"sh", "-c", R"(echo given | "$@")", "-"} +
                                                Watching::watch({}, echo)));
  EXPECT_EQ(outcome.out, "given\n[][--help][--][-o][a b]");
  EXPECT_EQ(outcome.err, "aside\n");
  EXPECT_EQ(outcome.status, 42);
  EXPECT_TRUE(is_empty(watching.folder.path()));
  EXPECT_EQ(watching({}, {"no-such-program"}).status, 127);
  EXPECT_EQ(watching({}, {"/"}).status, 126);
  EXPECT_EQ(analyze({"watch"}).status, 2);
}

TEST(Wrapper, GivesTheCommandItsOwnSignalsAndFiles) {
  const Strings ignoring{"env", "--ignore-signal=HUP,CHLD", "--block-signal=USR1"};
  for (const Strings& command :
       {Strings{"grep", "^Sig[BI]", "/proc/self/status"}, Strings{"ls", "/proc/self/fd"}}) {
    EXPECT_EQ(run(ignoring + Watching::watch({}, command)).out, run(ignoring + command).out);
  }
}

TEST(Wrapper, PassesOnASignalAndDiesOfTheCommands) {
  const ScratchFolder streams;
  const pid_t wrapper =
      start(Watching::watch(
                {}, {"sh", "-c",
                     "trap 'echo got; kill -USR2 $$' TERM; echo up; while sleep 0.05; do :; done"}),
            streams);
  await("the command", [&] { return readFile(streams / "out") == "up\n"; });
  kill(wrapper, SIGTERM);
  int status = 0;
  waitpid(wrapper, &status, 0);
  EXPECT_EQ(status, SIGUSR2);
  EXPECT_EQ(readFile(streams / "out"), "up\ngot\n");
}

TEST(Wrapper, LeavesTheTerminalToTheCommand) {
  const Watching watching;
  writeFile(watching.folder / "job",
            "trap 'echo interrupted >>log' INT; test -t 0 -a -t 1 && read line && echo $line >log; "
            "sleep 60; sleep 0.3");
  const std::string typing =
      R"((echo typed; until [ -s log ]; do sleep 0.05; done; sleep 0.3; printf '\003'; sleep 1) | script -qec "exec '$0' watch -- sh job" /dev/null)";
  EXPECT_EQ(run(watching.inFolder({"sh", "-c", typing, buildFolder() / "jdump-analyze"})).status,
            0);
  EXPECT_EQ(readFile(watching.folder / "log"), "typed\ninterrupted\n");
}

class WatchedChurn {
 public:
  WatchedChurn() {
    await("the JVM to be traced", [&] {
      const Strings lines = linesOf(readFile(streams_ / "out"));
      if (lines.size() > 1) jvm = std::stoi(lines.front());
      if (jvm != 0) watcher = std::stoi(status("TracerPid"));
      return watcher != 0;
    });
  }
  WatchedChurn(const WatchedChurn&) = delete;
  WatchedChurn& operator=(const WatchedChurn&) = delete;
  ~WatchedChurn() {
    kill(jvm, SIGKILL);
    waitpid(wrapper, nullptr, 0);
  }

  std::string status(const std::string& field) const {
    const std::string text = readFile("/proc/" + std::to_string(jvm) + "/status");
    const std::size_t begin = text.find(field + ":\t") + field.size() + 2;
    return text.substr(begin, text.find_first_of(" \n", begin) - begin);
  }

  void awaitProgress() const {
    const std::uintmax_t before = file_size(streams_ / "out");
    await("the JVM to get on", [&] { return file_size(streams_ / "out") > before + 20; });
  }

 private:
  Watching watching_;
  ScratchFolder streams_;

 public:
  pid_t wrapper = start(watching_.inFolder(Watching::watch(
                            {}, Strings{"sh", "-c", R"(echo $$; exec "$@")", "-"} +
                                    watching_.java("churns", {"-Xint", "-Dseconds=100"}))),
                        streams_);
  pid_t jvm = 0;
  pid_t watcher = 0;
};

TEST(Wrapper, ThatIsKilledLeavesTheJvmRunning) {
  std::mt19937 random(33);
  for (int trial = 0; trial < 6; ++trial) {
    const WatchedChurn churn;
    std::this_thread::sleep_for(std::chrono::milliseconds(random() % 200));
    kill(trial % 2 == 0 ? churn.wrapper : churn.watcher, SIGKILL);
    await("the JVM to be let go", [&] { return churn.status("TracerPid") == "0"; });
    churn.awaitProgress();
  }
}

TEST(Wrapper, LetsTheJvmBeStoppedAndCaptured) {
  const WatchedChurn churn;
  kill(churn.jvm, SIGSTOP);
  await("the JVM to stop", [&] { return churn.status("State") == "t"; });
  kill(churn.jvm, SIGCONT);
  churn.awaitProgress();
  EXPECT_THAT(analyze({"--pid", std::to_string(churn.jvm)}).out,
              HasSubstr("scenarios.Watched.churns"));
  churn.awaitProgress();
}

}  // namespace
}  // namespace jdump::test
