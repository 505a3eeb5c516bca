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

TEST_F(ErrorLog, OfAFaultInInterpretedCodeBlamesJniOnlyIfThatCalledIt) {
  const auto reportFor = [&](const std::string& caller) {
    std::string log = whole();
    const std::size_t frames = log.find('\n', log.find("Native frames:")) + 1;
    log.replace(
        frames, log.find("siginfo:") - frames,
        "j  shop.Io.done(Lshop/Job;)V+1\n" + caller +
            "v  ~StubRoutines::call_stub\nV  [libjvm.so+0x6cf6a6]  jni_CallVoidMethod+0x166\n\n");
    return analyze({"summary", save(log)}).out;
  };
  EXPECT_THAT(reportFor(""), HasSubstr("native code called Io.done through JNI"));
  EXPECT_THAT(reportFor("j  shop.Io.finish()V+9\n"), HasSubstr("its memory was damaged earlier"));
}

TEST_F(ErrorLog, IsTheSameWithAPrefixOnEachLine) {
  const std::string expected = jsonReport(save(whole())).text();
  std::string timed = "2026-12-25T20:53:02.1Z Run ./mvnw verify\n";
  std::string mingled;
  int tick = 5;
  for (const std::string& line : linesOf(whole())) {
    timed += "2026-12-25T20:53:03." + std::to_string(tick += 7) + "Z " + line + "\r\n";
    mingled += "app-1  | " + line + "\napp-2  | # starting\ndb-1   | ready\n";
  }
  for (const std::string& text :
       {timed, mingled, withEachLine("[ERROR] ", "\n"), withEachLine("> ", "\n"),
        withEachLine("[\x1b[1;31mERROR\x1b[m] ", "\n"),
        withEachLine("\x1b[36mжурнал (1) |\x1b[0m ", "\n"),
        withEachLine("[INFO] ", "\n").substr(0, 900) + "\n" + whole()}) {
    EXPECT_EQ(jsonReport(save(text)).text(), expected) << text.substr(0, 80);
  }
}

TEST_F(ErrorLog, CountsTheThreadsThatItPassesOver) {
  std::string text = whole();
  text.replace(text.find("JavaThread \"main\" ") + 18, 1, "{");
  EXPECT_THAT(jsonReport(save(text))["problems"].text(), HasSubstr("1 thread was skipped"));
  EXPECT_THAT(jsonReport(save(whole()))["problems"].text(), testing::Not(HasSubstr("skipped")));
}

TEST_F(ErrorLog, AsTheVmPrintsItIsNotCalledCutShort) {
  EXPECT_THAT(
      jsonReport(
          save(summary() +
               "# An error report file with more information is saved as:\n# /srv/hs_err.log\n#\n"))
          ["problems"]
              .text(),
      testing::AllOf(HasSubstr("it saved the log as /srv/hs_err.log"),
                     testing::Not(HasSubstr("cut short"))));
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

TEST_F(ErrorLog, InUtf16IsTheSame) {
  std::string wide = "\xff\xfe";
  for (const char c : whole()) {
    wide += {c, '\0'};
  }
  const std::string expected = jsonReport(save(whole()))["crash"].text();
  EXPECT_EQ(jsonReport(save(wide))["crash"].text(), expected);
}

TEST_F(ErrorLog, PastTheLimitIsRefusedWithTheCause) {
  const auto huge = save(whole());
  resize_file(huge, 2ULL << 30);
  EXPECT_THAT(analyze({huge}).err, HasSubstr("more than 1 GiB"));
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
    EXPECT_NE(analysis::diagnose(*open(save(text)), {.locks = true}).crash->signature.text, "")
        << round;
  }
}

}  // namespace
}  // namespace jdump::test
