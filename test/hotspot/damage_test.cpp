// Real cores with parts destroyed: damage must stay where it is.
#include <gmock/gmock.h>

#include "jdump/jdump.h"
#include "test/support/core_file.h"
#include "test/support/live_vm.h"

namespace jdump::test {
namespace {

class Damage : public testing::Test {
 protected:
  const std::filesystem::path& copy() const { return copy_; }
  Json victim() const { return jsonReport(core_.path())["threads"].itemWith("name", "teller-2"); }

  /// The victim's entry in the report of the damaged copy.
  Json expectOthersUnharmed() const {
    const Json report = jsonReport(copy_);
    for (const Json& live : core_.live()["threads"].items()) {
      if (live["name"].text() == "teller-2") continue;
      expectThreadEqualsLive(report["threads"].itemWith("id", live["id"].text()), live);
    }
    EXPECT_EQ(report["findings"].items().size(), 1U);
    return report["threads"].itemWith("os_tid", victim()["os_tid"].text());
  }

 private:
  Core core_ = Core::deadlocked();
  ScratchFolder scratch_;
  std::filesystem::path copy_ = copyOf(core_.path(), scratch_ / "core");
};

Address addressIn(const Json& text) { return std::stoull(text.text(), nullptr, 16); }

TEST_F(Damage, ToAStackCostsOnlyThatStack) {
  constexpr std::size_t kUsed = 32 << 10;
  const Json section = victim()["stack_sections"].items().at(0);
  const Address top = addressIn(section["base"]) + static_cast<Address>(section["size"].integer());
  overwriteMemory(copy(), top - kUsed, std::string(kUsed, '\x5a'));
  const Json thread = expectOthersUnharmed();
  EXPECT_EQ(thread.texts({"name", "state", "stack_end", "frames"}), "teller-2 1025 corrupt []");
  EXPECT_EQ(thread["problems"].items().size(), 1U);
  EXPECT_EQ(analyze({copy(), "--fail-on", "incomplete", "--thread", "main"}).status, 1);
}

TEST_F(Damage, ToAThreadObjectLeavesTheThreadWithAMadeUpName) {
  const Json before = victim();
  overwriteMemory(copy(), addressIn(before["object"]), std::string(16, '\xff'));
  const Json thread = expectOthersUnharmed();
  EXPECT_THAT(thread["name"].text(), testing::StartsWith("<thread 0x"));
  EXPECT_EQ(thread.texts({"id", "state", "priority", "daemon", "object"}),
            "-1 null null null null");
  EXPECT_EQ(framesOf(thread), framesOf(before));
}

TEST_F(Damage, ToAModulesSizeCostsOnlyItsNativeCallers) {
  const Json modules = jsonReport(copy())["image"]["modules"];
  const auto all = modules.items();
  const auto libc = std::ranges::find_if(
      all, [](const Json& module) { return module["path"].text().ends_with("/libc.so.6"); });
  ASSERT_NE(libc, all.end());
  overwriteMemory(copy(),
                  addressIn((*libc)["base"]) + offsetOfUnwindSegmentSize((*libc)["path"].text()),
                  std::string("\0\0\0\xf0", 4));
  EXPECT_EQ(framesOf(expectOthersUnharmed()), framesOf(victim()));
  EXPECT_THAT(jsonReport(copy(), {"--mixed", "--thread", "VM Thread"})["threads"].text(),
              testing::HasSubstr("libc.so.6 claim to take more than 256 MiB"));
}

TEST_F(Damage, ByTruncationIsSaid) {
  std::filesystem::resize_file(copy(), std::filesystem::file_size(copy()) / 2);
  const Outcome outcome = analyze({copy()});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, testing::HasSubstr("truncated"));
  EXPECT_TRUE(jsonReport(copy())["image"]["truncated"].isTrue());
  EXPECT_EQ(analyze({copy(), "--fail-on", "incomplete"}).status, 1);
}

}  // namespace
}  // namespace jdump::test
