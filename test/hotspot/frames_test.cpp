// That the scenarios really have each kind of frame and lock that they are meant to prove.
#include <gtest/gtest.h>

#include "test/support/live_vm.h"

namespace jdump::test {
namespace {

/// The same cores as in the support matrix.
std::vector<Recipe> everyJdk() {
  const std::string dumper = kernelWritesCores() ? "kernel" : "gcore";
  return onEveryJdk(Recipe{dumper, {}, restingScenarios()}.with({"--dumper", dumper}));
}

class Frames : public testing::TestWithParam<Recipe> {
 protected:
  Json frame(std::string_view thread, std::string_view method) const {
    return report_["threads"].itemWith("name", thread)["frames"].itemWith("method", method);
  }

  Strings locks(std::string_view thread, std::string_view method) const {
    Strings found;
    for (const Json& lock : frame(thread, method)["locks"].items()) {
      found.push_back(lock.texts({"relation", "class"}));
    }
    return found;
  }

  const Json& report() const { return report_; }

 private:
  Json report_ = jsonReport(Core(GetParam()).path());
};

TEST_P(Frames, ComeFromEveryTier) {
  EXPECT_EQ(frame("lambdas", "throughLambdas").texts({"kind", "tier"}), "interpreted interpreter");
  EXPECT_EQ(frame("c1", "lukewarm")["tier"].text(), "baseline");
  EXPECT_EQ(frame("c2", "middle").texts({"kind", "tier"}), "inlined optimizing");
  EXPECT_EQ(frame("osr", "loop").texts({"kind", "osr"}), "compiled true");
  EXPECT_TRUE(frame("deoptimised", "trustShape")["deoptimized"].isTrue());
  EXPECT_EQ(frame("native-wrapper", "callBackLocked").texts({"kind", "tier"}),
            "native_method native_wrapper");
  EXPECT_EQ(frame("in-native", "stayInNative").texts({"kind", "tier"}),
            "native_method interpreter");
  EXPECT_EQ(frame("blocked-inlined", "takeInner").texts({"kind", "tier"}), "inlined optimizing");
  EXPECT_GT(report()["threads"].itemWith("name", "deep")["frames"].items().size(), 2000U);
}

TEST_P(Frames, HaveEveryKindOfLock) {
  EXPECT_EQ(locks("eliminated", "lockWhatNeverEscapes"),
            (Strings{"locked scenarios.Gate", "eliminated scenarios.Frames$Scratch"}));
  EXPECT_EQ(locks("eliminated", "middle"), Strings{"eliminated scenarios.Gate"});
  EXPECT_EQ(locks("blocked-inlined", "takeInner"),
            Strings{"waiting_to_lock scenarios.Frames$Inner"});
  const Json behindEnded = report()["threads"].itemWith("name", "behind-ended-owner");
  EXPECT_EQ(behindEnded["blocking_object"].texts({"owner", "ended_owner"}), "null careless");
}

TEST_P(Frames, KnowWhereTheyTookTheirMonitors) {
  const auto lineOfLock = [&](std::string_view thread, std::string_view method, std::size_t index) {
    return frame(thread, method)["locks"].items().at(index)["line"].text();
  };
  EXPECT_EQ(lineOfLock("transfer", "transfer", 0),
            sourceLine("scenarios/Deadlock.java", "void transfer(", "synchronized"));
  EXPECT_EQ(lineOfLock("c2", "middle", 0),
            sourceLine("scenarios/Frames.java", "void middle(", "synchronized"));
  EXPECT_EQ(lineOfLock("eliminated", "lockWhatNeverEscapes", 1),
            sourceLine("scenarios/Frames.java", "void lockWhat", "Scratch"));
  EXPECT_EQ(lineOfLock("class-holder", "holdClass", 0),
            sourceLine("scenarios/States.java", "void holdClass(", "park"));

  const Json edge = report()["findings"].items().at(0)["edges"].items().at(0);
  EXPECT_EQ(edge["waits_at"].texts({"method", "line"}),
            frame("transfer", "log").texts({"method", "line"}));
  EXPECT_EQ(edge["taken_at"].texts({"method", "line"}),
            "flush " + sourceLine("scenarios/Deadlock.java", "void flush(", "synchronized"));
}

INSTANTIATE_TEST_SUITE_P(, Frames, testing::ValuesIn(everyJdk()), kByName);

}  // namespace
}  // namespace jdump::test
