// Logs as people save them. crash_test.cpp compares each kind of log with its core.
#include <gmock/gmock.h>

#include <random>

#include "analysis/diagnosis.h"
#include "jdump/jdump.h"
#include "test/support/core_file.h"
#include "test/support/crashes.h"

namespace jdump::test {
namespace {

using testing::HasSubstr;

class ErrorLog : public WithCrashes {
 protected:
  static std::string whole() { return readFile(Core(crashRecipe("jni")).errorLog()); }
  static std::string summary() { return whole().substr(0, whole().find("---------------")); }

  static std::string withEachLine(std::string_view before, std::string_view after) {
    std::string text;
    for (const std::string& line : linesOf(whole())) {
      text.append(before).append(line).append(after);
    }
    return text;
  }

  std::filesystem::path save(const std::string& text) const {
    return writeFile(folder_ / "журнал 1.txt", text);
  }

 private:
  ScratchFolder folder_;
};

TEST_F(ErrorLog, IsTheSameHoweverItWasSaved) {
  const std::string expected = jsonReport(save(whole())).text();
  for (const std::string& text :
       {withEachLine("", "\r\n"), withEachLine("", "\r"),
        withEachLine("\u00a0\x1b[1;31m", "\x1b[0m\n"), withEachLine("    ", " \n\n"),
        "\xef\xbb\xbf" + whole(), "Subject: it crashed again\n\n" + whole() + "\nRegards\n",
        summary() + whole()}) {
    EXPECT_EQ(jsonReport(save(text)).text(), expected);
  }
}

TEST_F(ErrorLog, HasTheFramesThatOnlyOneOfItsListsHolds) {
  EXPECT_THAT(outlineOf(crashedThreadOf(jsonReport(save(whole())))),
              testing::ElementsAre(
                  "codec::decodeBlock", "scenarios.Faults.decode", "scenarios.Crash.lambda$begin$0",
                  "scenarios.Stage.play", "scenarios.Crash.lambda$begin$1", "java.lang.Thread.run",
                  "<stub>", "JavaCalls::call_helper", "JavaCalls::call_virtual", "thread_entry",
                  "JavaThread::thread_main_inner", "Thread::call_run", "thread_native_entry"));
}

TEST_F(ErrorLog, SaysWhatItLacks) {
  const Json excerpt = jsonReport(save(summary()));
  EXPECT_EQ(excerpt["crash"].texts({"signal", "signature", "signature_complete"}),
            "SIGSEGV SIGSEGV: codec::decodeBlock false");
  EXPECT_THAT(excerpt["problems"].text(), HasSubstr("cut short"));
  EXPECT_THAT(jsonReport(save(whole() + whole()))["problems"].text(), HasSubstr("several logs"));
  EXPECT_EQ(
      jsonReport(save(whole()))["threads"].itemWith("name", "main").texts({"state", "stack_end"}),
      "null unreadable");
}

TEST_F(ErrorLog, InAnotherEncodingOrPastTheLimitIsRefusedWithTheCause) {
  std::string wide = "\xff\xfe";
  for (const char c : whole()) {
    wide += {c, '\0'};
  }
  EXPECT_THAT(analyze({save(wide)}).err, HasSubstr("UTF-8"));
  const auto huge = save(whole());
  resize_file(huge, 1ULL << 30);
  EXPECT_THAT(analyze({huge}).err, HasSubstr("more than 64 MiB"));
}

TEST_F(ErrorLog, CutOrScrambledStillHasASignature) {
  const std::string log = whole();
  const std::size_t title = log.find("Environment") + 11;
  std::mt19937 random(5);
  for (int round = 0; round < 200; ++round) {
    std::string text = log.substr(0, title + 1 + random() % 8000);
    for (int i = 0; i < 20; ++i) {
      text[title + random() % (text.size() - title)] =
          static_cast<char>(random() % 4 == 0 ? '\n' : random());
    }
    EXPECT_NE(analysis::Diagnosis(*open(save(text)), {.scansHeap = true}).crashSignature->text, "")
        << round;
  }
}

}  // namespace
}  // namespace jdump::test
