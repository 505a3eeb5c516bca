#include <gmock/gmock.h>

#include "test/support/live_vm.h"

namespace jdump::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;

std::vector<Recipe> recipes() {
  std::vector<Recipe> all = onEveryJdk(Recipe{"locals", {}, {"Locals"}}.lean());
  const Recipe moved{"locals_zgc",
                     {},
                     {"Locals"},
                     {"-XX:+UseZGC", "-XX:ZFragmentationLimit=0"},
                     {"--then", "collect"}};
  const Recipe compacted{"locals_g1", {}, {"Locals"}, {"-XX:+UseG1GC"}, {"--then", "collect"}};
  for (const Recipe& recipe : {moved, compacted}) {
    for (const Recipe& each : onEveryJdk(recipe.lean(), 21)) {
      all.push_back(each);
    }
  }
  return all;
}

Strings localsOf(const Json& frame) {
  Strings locals;
  for (const Json& local : frame["locals"].items()) {
    const bool isKnown = local["status"].text() == "known";
    const std::string_view content = local["value"].isNull() ? "class" : "value";
    locals.push_back(local.texts({"slot", "type", "name", isKnown ? content : "status"}));
  }
  return locals;
}

/// All but `gate`, which is dead by then, and `nothing`.
Strings valuesPassed() {
  return {"0 scenarios.Locals this scenarios.Locals",
          "1 boolean flag true",
          "2 byte tiny -7",
          "3 char letter é",
          "4 short small -300",
          "5 int number -123456",
          "6 long cents 9000000001",
          "8 float ratio 1.5",
          "9 double rate -2.25e-09",
          "11 java.lang.String secret swordfish \x1b[2J 🧵",
          "12 java.lang.String essay " + std::string(200, 'x'),
          "13 int[] array [I",
          "16 long doubled 18000000002"};
}

void expectValuesPassed(const Json& thread, const std::string& tier) {
  SCOPED_TRACE(thread["name"].text());
  const Json frame = thread["frames"].itemWith("method", "take");
  EXPECT_EQ(frame["tier"].text(), tier);
  EXPECT_THAT(localsOf(frame),
              AllOf(IsSupersetOf(valuesPassed()), testing::SizeIs(valuesPassed().size() + 2)));
  const auto local = [&](std::string_view name) { return frame["locals"].itemWith("name", name); };
  EXPECT_EQ(local("essay")["truncated"].text() + local("secret")["truncated"].text(), "truefalse");
  const bool isInterpreted = tier == "interpreter";
  EXPECT_EQ(local("gate")["status"].text(), isInterpreted ? "known" : "optimized_out");
  // Nothing records whether a virtual thread's frame has been deoptimised.
  EXPECT_EQ(local("nothing")["status"].text(),
            isInterpreted && thread["virtual"].isTrue() ? "zero_or_dropped" : "null");
}

class Locals : public testing::TestWithParam<Recipe> {};

TEST_P(Locals, AreWhatTheScenarioPassed) {
  const Core core(GetParam());
  const Json threads = jsonReport(core.path(), {"--locals"})["threads"];
  const std::map<std::string, std::string> tiers{
      {"0", "interpreter"}, {"1000", "baseline"}, {"40000", "optimizing"}};
  for (const auto& [calls, tier] : tiers) {
    expectValuesPassed(threads.itemWith("name", "locals-" + calls), tier);
    if (GetParam().jdk.release < 21) continue;
    const Json unmounted = threads.itemWith("name", "v-locals-" + calls);
    EXPECT_EQ(unmounted.texts({"virtual", "carrier"}), "true null");
    expectValuesPassed(unmounted, tier);
  }

  const Json inlined = threads.itemWith("name", "inlined")["frames"];
  EXPECT_EQ(inlined.itemWith("method", "inner")["kind"].text(), "inlined");
  EXPECT_THAT(localsOf(inlined.itemWith("method", "inner")),
              IsSupersetOf({"1 long passed 9000000001", "3 int constant 42",
                            "4 java.lang.String literal constant"}));
  EXPECT_THAT(localsOf(inlined.itemWith("method", "outer")),
              IsSupersetOf({"2 int dropped optimized_out",
                            "3 scenarios.Locals$Point point scalar_replaced"}));

  EXPECT_THAT(localsOf(threads.itemWith("name", "nameless")["frames"].itemWith("method", "call")),
              testing::ElementsAre(HasSubstr(" this "), "1 long null 9000000001",
                                   "3 java.lang.String null text", "4 double null -2.25e-09",
                                   "6 int[] null [I"));
  if (GetParam().jdk.release != 17) core.discardUnlessFailed();
}

INSTANTIATE_TEST_SUITE_P(, Locals, testing::ValuesIn(recipes()), kByName);
INSTANTIATE_TEST_SUITE_P(Aarch64, Locals,
                         testing::ValuesIn(onAarch64(Recipe{"locals", {}, {"Locals"}}.lean(),
                                                     {11, 25})),
                         kByName);

TEST(LocalValues, AppearOnlyOnRequestAndStayText) {
  const Core core(Recipe{"jdk17_locals", requiredJdk(17), {"Locals"}}.lean());
  for (const std::string format : {"text", "json", "jstack"}) {
    EXPECT_THAT(
        analyze({core.path(), "--locks", "--format", format}).out,
        AllOf(HasSubstr("Locals"), Not(HasSubstr("swordfish")), Not(HasSubstr("9000000001"))));
  }
  EXPECT_THAT(analyze({core.path(), "--locals"}).out,
              AllOf(HasSubstr("java.lang.String secret = \"swordfish \\u001b[2J 🧵\"\n"),
                    HasSubstr("xx\"... (cut at 200 characters; 0x"),
                    HasSubstr("long (slot 1) = 9000000001\n"),
                    HasSubstr("point = <scalar-replaced scenarios.Locals$Point>\n"),
                    HasSubstr("int dropped = <optimised out>\n")));
}

}  // namespace
}  // namespace jdump::test
