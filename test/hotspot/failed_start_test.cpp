// A VM that gets no memory for its heap as it starts.
#include <gmock/gmock.h>

#include "test/support/crashes.h"

namespace jdump::test {
namespace {

class FailedStart : public WithCrashes, public testing::WithParamInterface<Recipe> {};

TEST_P(FailedStart, HasItsReasonAndVersionInTheLogAndTheCore) {
  const ScratchFolder folder(buildFolder());
  const Jdk& jdk = GetParam().jdk;
  // After such an error the VM ends without a core, so a second one is held at its message box.
  const std::string script = R"sh(cd "$1" && source "$2" && ulimit -c unlimited
      start() {
        ulimit -S -d 400000
        exec "$0" "${SMALL_JVM[@]}" -Xms600m -Xmx600m -XX:+UseSerialGC "$@" -version 2>&1
      }
      (start -XX:ErrorFile=log)
      coproc start -XX:+ShowMessageBoxOnError
      grep -q 'Do you want to debug' <&"${COPROC[0]}" && take_core kernel "$COPROC_PID")sh";
  const Outcome outcome = run({"bash", "-c", script, jdk.home / "bin/java", folder.path(),
                               sourceFolder() / "corpora/dump.sh"});
  ASSERT_EQ(outcome.status, 0) << outcome.out << outcome.err;

  const Json log = jsonReport(folder / "log");
  const auto reason = [](const Json& report) {
    return report["crash"].texts(
        {"cause", "wanted_bytes", "signature", "signature_v1", "signature_v2"});
  };
  EXPECT_THAT(
      reason(log),
      testing::MatchesRegex("oom [0-9]+ oom: native memory for a commit at start-up "
                            "oom: native memory oom: native memory for a reservation at start-up"));
  EXPECT_EQ(log["image"]["arch"].text(), "x86_64");
  EXPECT_THAT(run({jdk.home / "bin/java", "-version"}).err,
              testing::HasSubstr("(build " + log["runtime"]["version"].text() + ")"));

  const Json core = jsonReport(folder / "core");
  EXPECT_THAT(core["problems"].text(), testing::HasSubstr("the VM was starting"));
  EXPECT_EQ(reason(core), reason(log));
}

INSTANTIATE_TEST_SUITE_P(, FailedStart, testing::ValuesIn(onEveryJdk({"failed_start"})), kByName);

}  // namespace
}  // namespace jdump::test
