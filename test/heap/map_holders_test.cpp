#include <gmock/gmock.h>

#include "test/support/both_vms.h"

namespace jdump::test {
namespace {

using testing::HasSubstr;

class MapHolders : public OnBothVms {};

TEST_P(MapHolders, ReadAlikeAndShowNoKeyUnlessAsked) {
  const std::string text = analyze({"memory", core()}).out;
  EXPECT_THAT(text,
              HasSubstr("OF_JDK → HashMap of 2,000 entries → LibraryMaps$Session.cart → byte[]"));
  EXPECT_THAT(text,
              HasSubstr("OF_GUAVA → RegularImmutableMap → LibraryMaps$Session.cart → byte[]"));
  EXPECT_THAT(text,
              HasSubstr("its keys are texts of 8 to 11 characters, whose first 7 are the same"));
  EXPECT_THAT(text + validJson({"memory", core()}, "memory.schema.json").text(),
              testing::Not(HasSubstr("tenant")));
  const Json asked = validJson({"memory", core(), "--keys"}, "memory.schema.json")["holders"];
  for (const char* name : {"LibraryMaps.OF_JDK", "LibraryMaps.OF_GUAVA"}) {
    EXPECT_EQ(asked.itemWith("name", name)["keys"]["prefix"].text(), "tenant-") << name;
  }
}

INSTANTIATE_TEST_SUITE_P(, MapHolders,
                         testing::ValuesIn(withLibraries({"maps", {}, {"LibraryMaps"}})), kByName);

}  // namespace
}  // namespace jdump::test
