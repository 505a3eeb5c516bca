#include <fmt/format.h>
#include <gmock/gmock.h>

#include "test/support/both_vms.h"

namespace jdump::test {
namespace {

class Sockets : public OnBothVms {};

// The live VM has put each socket's peer and timeout into its thread's name.
TEST_P(Sockets, HaveThePeerAndTimeoutThatTheVmGave) {
  const Json report = jsonReport(core());
  std::size_t sockets = 0;
  for (const Json& thread : report["threads"].items()) {
    const std::string name = thread["name"].text();
    const Json io = thread["io"];
    const std::size_t colon = name.find(": ");
    ASSERT_EQ(io.isNull(), colon == std::string::npos) << name;
    if (io.isNull()) continue;
    ++sockets;
    // There only a variable has the peer, which OpenJ9's collector has stopped updating.
    if (name.starts_with("adapted: connect") && io["peer"].isNull() &&
        GetParam().jdk.release == 8 && report["runtime"]["vm"].text() == "openj9")
      continue;
    EXPECT_EQ(io.texts({"operation", io["peer"].isNull() ? "local_port" : "peer", "timeout_ms"}),
              name.substr(colon + 2))
        << name;
  }
  EXPECT_GE(sockets, GetParam().jdk.release >= 21 ? 19U : 16U);
  EXPECT_THAT(analyze({core(), "--thread", "compiled*"}).out,
              testing::ContainsRegex(
                  R"(reading from 127.0.0.1:[0-9]+ \(localhost\), with a timeout of 30 min 0 s)"));
}

INSTANTIATE_TEST_SUITE_P(, Sockets,
                         testing::ValuesIn(onBothVms({"sockets", {}, {"Sockets"}},
                                                     {8, 11, 17, 21, 25})),
                         kByName);

}  // namespace
}  // namespace jdump::test
