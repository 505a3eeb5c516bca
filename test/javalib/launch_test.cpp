#include "javalib/jdk/launch.h"

#include <gtest/gtest.h>

#include "test/support/bytes_memory.h"

namespace jdump::test {
namespace {

TEST(Launch, TheApplicationIsToldWithoutReadingItsArguments) {
  const std::vector<std::pair<std::string, std::string>> commands{
      {"com.acme.Main ", "secret lib/x.jar"},
      {"/srv/app.war ", "password=secret lib/x.jar"},
      {"shop/com.acme.Main ", "secret x.jar"},
      {"/srv/my big app.jar ", "secret"}};
  for (const auto& [application, arguments] : commands) {
    std::string expected = application.substr(0, application.size() - 1);
    EXPECT_EQ(javalib::applicationIn(application + arguments), expected);
    EXPECT_EQ(javalib::applicationIn(expected), expected);
    EXPECT_EQ(
        javalib::readApplication(BytesMemory(0x100, application), 0x100, [&] { return expected; }),
        expected);
  }
  EXPECT_EQ(javalib::applicationIn("/srv/app password=secret x.jar"), "/srv/app");
  EXPECT_EQ(javalib::applicationIn("/srv/app secret x.jar", "/srv/app"), "/srv/app");
}

TEST(Launch, TheValuesOfPropertiesAndAgentsAreNotRead) {
  for (const std::string name : {"-Dpassword=", "-javaagent:a.jar=", "-Xrunjdwp:token="}) {
    EXPECT_EQ(javalib::readOption(BytesMemory(0x100, name), 0x100), name + "...");
  }
  EXPECT_EQ(javalib::withoutSecrets("-XX:MaxHeapSize=1g"), "-XX:MaxHeapSize=1g");
}

}  // namespace
}  // namespace jdump::test
