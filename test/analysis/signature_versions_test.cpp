// What each version of the signatures tells apart, and that the earlier ones go on matching.
#include <gmock/gmock.h>

#include "test/support/core_file.h"
#include "test/support/cores.h"

namespace jdump::test {
namespace {

class SignatureVersions : public testing::Test {
 protected:
  std::filesystem::path shortage(const std::string& name, const std::string& words,
                                 const std::string& thread = "main") const {
    return writeFile(
        folder / name,
        "# There is insufficient memory for the Java Runtime Environment to continue.\n# " + words +
            "\nT H R E A D\nCurrent thread (0x10):  JavaThread \"" + thread +
            "\" [_thread_in_vm]\n");
  }

  std::filesystem::path fault(const std::string& address, const std::string& frames,
                              const std::string& signal = "SIGSEGV") const {
    return writeFile(folder / "fault",
                     "# A fatal error has been detected by the Java Runtime Environment:\n"
                     "#  " +
                         signal +
                         " (0xb) at pc=0x7000, pid=1, tid=2\nT H R E A D\n"
                         "siginfo: si_signo: 11 (SIGSEGV), si_code: 2 (SEGV_ACCERR), si_addr: " +
                         address + "\nNative frames:\n" + frames + "j  shop.Cart.add()V+1\n");
  }

  static std::string bothOf(const std::filesystem::path& log) {
    const Json crash = jsonReport(log)["crash"];
    return crash["signature"].text() + " / " + crash["signature_v1"].text();
  }

  ScratchFolder folder;
  const std::string arena =
      "Native memory allocation (malloc) failed to allocate 32744 bytes for Chunk::new";
};

TEST_F(SignatureVersions, TellApartWhatNativeMemoryWasWantedFor) {
  const std::vector<std::tuple<std::string, std::string, std::string>> cases{
      {arena, "C2 CompilerThread1", "a compiler's arena"},
      {arena, "main", "an arena"},
      {"Cannot create worker GC thread. Out of system resources.", "main", "a thread"},
      {"Native memory allocation (malloc) failed to allocate 8 bytes. Error detail: AllocateHeap",
       "main", "an allocation"},
      {"Native memory allocation (mmap) failed to map 65536 bytes.", "main", "a reservation"}};
  for (const auto& [words, thread, purpose] : cases) {
    EXPECT_EQ(bothOf(shortage("log", words, thread)),
              "oom: native memory for " + purpose + " / oom: native memory");
  }
  EXPECT_THAT(analyze({shortage("log", arena)}).out,
              testing::HasSubstr("\n  asked for  32.0 KiB\n  failed     Chunk::new\n"));
}

TEST_F(SignatureVersions, NameAStubAndAMethodOfTheJdk) {
  EXPECT_EQ(bothOf(fault("0x7000", "v  ~BufferBlob::flush_icache_stub\n")),
            "SIGSEGV: stub flush_icache < shop.Cart.add / SIGSEGV: a bad address < shop.Cart.add");
  EXPECT_EQ(bothOf(fault("0x8", "v  ~BufferBlob::StubRoutines (2)\n")),
            "SIGSEGV: a stub < shop.Cart.add / SIGSEGV: Java code < shop.Cart.add");
  EXPECT_EQ(bothOf(fault("0x8", "J 7 c2 java.nio.DirectByteBuffer.get(I)B (9 bytes) @ 0x7000\n")),
            "SIGSEGV: Java code in java.nio.DirectByteBuffer.get < shop.Cart.add / SIGSEGV: Java "
            "code < shop.Cart.add");
}

TEST_F(SignatureVersions, AKnownLineOfEitherMatches) {
  const auto log = shortage("log", arena);
  const auto saved = writeFile(folder / "saved", jsonTriage({log}).text());
  for (const auto& [line, status] : {std::pair("oom: native memory", 0),
                                     {"oom: native memory for an arena", 0},
                                     {"oom: native memory for a thread", 1}}) {
    for (const Strings& command :
         {Strings{log}, Strings{"triage", log}, Strings{"triage", saved}}) {
      EXPECT_EQ(analyze(command +
                        Strings{"--fail-on", "crash", "--known", writeFile(folder / "known", line)})
                    .status,
                status)
          << line;
    }
  }
}

TEST_F(SignatureVersions, ASavedReportKeepsItsVersionUnlessItsDumpIsThereToo) {
  const auto log = shortage("log", arena);
  const auto saved =
      writeFile(folder / "saved",
                R"({"schema": 1, "groups": [{"kind": "crash", "signature": "oom: native memory",
          "signature_version": 1, "incidents": [{"paths": [")" +
                    log.string() + R"("], "time": ")" + jsonReport(log)["time"].text() +
                    R"("}]}], "unreadable": []})");
  const auto groupsOf = [](const Strings& inputs) {
    Strings groups;
    for (const Json& group : jsonTriage(inputs)["groups"].items()) {
      groups.push_back(group.texts({"signature", "signature_version"}));
    }
    return groups;
  };
  EXPECT_EQ(groupsOf({saved}), Strings{"oom: native memory 1"});
  EXPECT_EQ(groupsOf({saved, log}), Strings{"oom: native memory for an arena 3"});
}

TEST_F(SignatureVersions, TellACommitFromAReservation) {
  for (const auto& [words, purpose] :
       {std::pair("(mmap) failed to map 8 bytes for committing reserved memory.", "a commit"),
        {"(mmap) failed to map 8 bytes. Error detail: G1 virtual space", "a commit"},
        {"(mmap) failed to map 8 bytes for Allocator (reserve)", "a reservation"},
        {"(mprotect) failed to protect 8 bytes for memory to guard stack pages", "guard pages"}}) {
    const Json crash =
        jsonReport(shortage("log", std::string("Native memory allocation ") + words))["crash"];
    EXPECT_EQ(crash["wanted_for"].text(), purpose);
    EXPECT_EQ(crash["signature_v2"].text(), "oom: native memory for a reservation");
  }
}

TEST_F(SignatureVersions, AnIllegalInstructionIsStillKnownByItsEarlierName) {
  const auto log = fault("0x7000", "C  [libinfer.so+0x10]\n", "SIGILL");
  const std::string now = "SIGILL: libinfer < shop.Cart.add";
  const std::string before = "SIGILL: a bad address < shop.Cart.add";
  EXPECT_EQ(jsonReport(log)["crash"].texts({"signature", "signature_v1", "signature_v2"}),
            now + " " + before + " " + before);

  const auto report = writeFile(folder / "report", jsonReport(log).text());
  const auto triage = writeFile(folder / "triage", jsonTriage({log}).text());
  const auto ofVersion2 =
      writeFile(folder / "old", outputOf({"jq",
                                          ".groups[] |= (.signature = .incidents[0].signature_v2 | "
                                          ".signature_version = 2 | .signature_complete = true | "
                                          "del(.incidents[].signature_v2))",
                                          triage}));
  const Strings options{"--fail-on", "crash", "--known", writeFile(folder / "known", before)};
  EXPECT_EQ(analyze(Strings{log} + options).status, 0);
  for (const std::string input : {log, report, triage, ofVersion2}) {
    EXPECT_EQ(analyze(Strings{"triage", input} + options).status, 0) << input;
    EXPECT_EQ(analyze({"triage", input, "--fail-on", "crash"}).status, 1) << input;
  }
  const Json groups = jsonTriage({ofVersion2, log})["groups"];
  ASSERT_EQ(groups.items().size(), 1U);
  EXPECT_EQ(groups.items().front().texts({"signature", "signature_version"}), now + " 3");
}

TEST_F(SignatureVersions, ALineOfVersion2MatchesNoMoreThanItDid) {
  const auto known = writeFile(folder / "known", "oom: native memory for a reservation");
  const auto statusOf = [&](const std::string& words) {
    return analyze({shortage("log", words), "--fail-on", "crash", "--known", known}).status;
  };
  EXPECT_EQ(statusOf("Native memory allocation (mmap) failed to map 8 bytes for committing it"), 0);
  EXPECT_EQ(statusOf(arena), 1);
}

}  // namespace
}  // namespace jdump::test
