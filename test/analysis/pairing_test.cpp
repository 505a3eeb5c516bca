#include "analysis/triage/pairing.h"

#include <gmock/gmock.h>

namespace jdump::test {
namespace {

using analysis::Incident;
using testing::ElementsAre;

Incident incidentOf(const std::string& path, std::set<std::string> sources,
                    std::set<std::string> marks, const std::string& time = "") {
  Incident incident;
  incident.paths = {path};
  incident.sources = std::move(sources);
  incident.marks = std::move(marks);
  incident.pid = 1;
  if (!time.empty()) incident.time = "2026-01-05T10:11:" + time + "Z";
  incident.symptoms = {{std::string(analysis::kCrash), "oom: Java heap space"}};
  return incident;
}

std::vector<std::vector<std::string>> pathsOnceMerged(std::vector<Incident> incidents) {
  std::vector<std::vector<std::string>> paths;
  for (const Incident& each : pairCoresWithLogs(std::move(incidents))) {
    paths.push_back(each.paths);
  }
  return paths;
}

TEST(Pairing, MakesOneIncidentOfTheJavacoresOfAProcessThatRanOutOfMemory) {
  EXPECT_THAT(
      pathsOnceMerged({incidentOf("core", {"core"}, {"m"}), incidentOf("1", {"javacore"}, {"m"}),
                       incidentOf("2", {"javacore"}, {"m"}), incidentOf("3", {"javacore"}, {"m"}),
                       incidentOf("other", {"javacore"}, {"n"})}),
      ElementsAre(ElementsAre("core", "1", "2", "3"), ElementsAre("other")));
  EXPECT_THAT(
      pathsOnceMerged({incidentOf("1", {"hs_err"}, {"m"}), incidentOf("2", {"hs_err"}, {"m"})}),
      ElementsAre(ElementsAre("1"), ElementsAre("2")));
}

TEST(Pairing, GivesALogTheCoreThatIsNearestInTime) {
  EXPECT_THAT(pathsOnceMerged({incidentOf("before", {"core"}, {"m"}, "00"),
                               incidentOf("own", {"core"}, {"m"}, "21"),
                               incidentOf("after", {"core"}, {"m"}, "30"),
                               incidentOf("log", {"javacore"}, {"m"}, "20")}),
              ElementsAre(ElementsAre("before"), ElementsAre("own", "log"), ElementsAre("after")));
}

TEST(Pairing, GivesALogAtMostOneExcerptThatHasNoMark) {
  EXPECT_THAT(pathsOnceMerged({incidentOf("log", {"hs_err"}, {"m"}), incidentOf("out-1", {}, {}),
                               incidentOf("out-2", {}, {}), incidentOf("out-3", {}, {})}),
              ElementsAre(ElementsAre("log", "out-1"), ElementsAre("out-2"), ElementsAre("out-3")));
}

}  // namespace
}  // namespace jdump::test
