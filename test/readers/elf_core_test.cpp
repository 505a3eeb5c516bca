#include <elf.h>
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "jdump/jdump.h"
#include "readers/files/file_search.h"
#include "test/support/command.h"
#include "test/support/core_file.h"

namespace jdump::test {
namespace {

using testing::HasSubstr;

class ElfCore : public testing::Test {
 protected:
  Result<Dump> openBytes(const std::string& bytes) const {
    return open(writeFile(scratch_ / "core", bytes));
  }

  static std::string read(const Dump& dump, Address address, std::size_t size) {
    const auto bytes = dump.image()->read(address, size);
    if (!bytes) return bytes.problem().message;
    return {reinterpret_cast<const char*>(bytes->data()), bytes->size()};
  }

 private:
  ScratchFolder scratch_;
};

TEST_F(ElfCore, ReadsAcrossSegmentsAndNeverMakesBytesUp) {
  std::string bytes = CoreBuilder()
                          .segment(0x1004, 8, "efgh")
                          .segment(0x1000, 4, "abcd")
                          .segment(0x2000, 4, "wxyz")
                          .bytes();
  bytes.resize(bytes.size() - 2);
  const Dump dump = *openBytes(bytes);
  EXPECT_EQ(read(dump, 0x1002, 4), "cdef");
  EXPECT_EQ(read(dump, 0x1006, 4), "address 0x1008 was not dumped");
  EXPECT_EQ(read(dump, 0x100c, 1), "address 0x100c is not mapped");
  EXPECT_EQ(read(dump, 0x2000, 2), "wx");
  EXPECT_THAT(read(dump, 0x2000, 3), HasSubstr("0x2002 lies past the end of the truncated core"));
  EXPECT_THAT(read(dump, 0x1000, SIZE_MAX), HasSubstr("was not dumped"));
  EXPECT_EQ(dump.image()->missingBytes(), 2U);
}

TEST_F(ElfCore, AnyMapReadsAsItsBytesDoOneByOne) {
  std::mt19937 random(9);
  for (int round = 0; round < 100; ++round) {
    CoreBuilder builder;
    std::map<Address, char> held;
    for (Address next = 0x1000; next < 0x1100; next += random() % 3 * 4) {
      const Address size = 1 + random() % 24;
      std::string content(random() % 4 == 0 ? random() % size : size, '\0');
      for (std::size_t i = 0; i < content.size(); ++i) {
        content[i] = held[next + i] = static_cast<char>('a' + random() % 26);
      }
      builder.segment(std::exchange(next, next + size), size, content);
    }
    const Dump dump = *openBytes(builder.bytes());
    for (int i = 0; i < 50; ++i) {
      const Address begin = 0xff8 + random() % 0x120;
      const std::size_t size = 1 + random() % 40;
      std::string expected;
      while (expected.size() < size && held.contains(begin + expected.size())) {
        expected += held.at(begin + expected.size());
      }
      if (expected.size() < size) expected = fmt::format("address {:#x} ", begin + expected.size());
      ASSERT_THAT(read(dump, begin, size), testing::StartsWith(expected)) << round;
    }
  }
}

TEST_F(ElfCore, HasMoreSegmentsThanItsHeaderCountsEvenWhenCut) {
  constexpr Address kSegments = 70'000;
  CoreBuilder builder;
  builder.thread(1, 2, 3);
  for (Address i = 1; i <= kSegments; ++i) {
    builder.segment(i << 12, 4, "abcd");
  }
  const std::string whole = builder.bytes();
  EXPECT_EQ(read(*openBytes(whole), kSegments << 12, 4), "abcd");
  const Dump cut = *openBytes(whole.substr(0, whole.size() - sizeof(Elf64_Shdr) - 4));
  EXPECT_EQ(read(cut, (kSegments - 1) << 12, 4), "abcd");
  EXPECT_EQ(cut.image()->missingBytes(), 4U);
}

TEST_F(ElfCore, ASegmentThatOpenJ9CopiedInPartEndsWhereTheNextBegins) {
  const Dump dump = *openBytes(
      CoreBuilder().segment(0x1000, 64, "ab").claimFileSize(64).segment(0x2000, 2, "cd").bytes());
  EXPECT_EQ(read(dump, 0x1000, 3), "address 0x1002 was not dumped");
  EXPECT_FALSE(dump.image()->isTruncated());
}

TEST_F(ElfCore, WithoutAJvmStillHasItsThreadsAndRegisters) {
  const Dump dump = *openBytes(CoreBuilder().thread(41, 0xc0de, 0x57ac).thread(42, 1, 2).bytes());
  EXPECT_THAT(dump.runtime().problem().message, HasSubstr("no HotSpot"));
  const auto threads = dump.image()->threads();
  ASSERT_EQ(threads.size(), 2U);
  EXPECT_EQ(threads[1].id, 42);
  std::map<std::string_view, std::uint64_t> registers;
  for (const jdump::Register& each : threads[0].registers) {
    registers[each.name] = each.value;
  }
  EXPECT_EQ(registers.at("rip"), 0xc0deU);
  EXPECT_EQ(registers.at("rsp"), 0x57acU);
}

TEST_F(ElfCore, OfAnotherProcessorIsRefused) {
  EXPECT_THAT(openBytes(CoreBuilder().machine(EM_S390).bytes()).problem().message,
              HasSubstr("and only x86-64 and AArch64 cores"));
}

TEST_F(ElfCore, OfOpenJ9OnAarch64HasItsNativeThreadsAndSaysWhatItLacks) {
  std::string ras = std::string("J9VMRAS\0\x55\xaa\x55\xaa\x55\xaa\x55\xaa", 16);
  ras.resize(4096);
  ras[88 + 2] = 1;  // the VM, at 0x10000
  std::string status(392, '\0');
  status[32] = 7;
  const auto dump = openBytes(CoreBuilder()
                                  .machine(EM_AARCH64)
                                  .note("CORE", NT_PRSTATUS, status)
                                  .segment(0x10000, ras.size(), ras)
                                  .bytes());
  EXPECT_THAT(dump->runtime().problem().message, HasSubstr("of OpenJ9 on aarch64"));
  ASSERT_EQ(dump->nativeThreads().size(), 1U);
  EXPECT_EQ(dump->nativeThreads().front().osThreadId(), 7);
}

TEST_F(ElfCore, CutOrScrambledOpensOrSaysWhyNot) {
  const std::string whole = CoreBuilder().thread(1, 2, 3).segment(0x1000, 4, "abcd").bytes();
  std::mt19937 random(7);
  for (std::size_t length = 1; length < whole.size(); ++length) {
    std::string bytes = length % 2 == 0 ? whole.substr(0, length) : whole;
    bytes[random() % bytes.size()] = static_cast<char>(random());
    const auto dump = openBytes(bytes);
    EXPECT_NE((dump ? dump->runtime().problem() : dump.problem()).message, "");
  }
}

TEST(FileSearch, NeverLeavesTheSysroot) {
  const ScratchFolder root;
  std::filesystem::create_symlink("../../../etc", root / "up");
  std::filesystem::create_symlink("/real", root / "absolute");
  std::filesystem::create_symlink("loop", root / "loop");
  const readers::FileSearch search{root.path(), {}};
  EXPECT_THAT(search.candidates("/../../lib/a.so"), testing::ElementsAre(root / "lib/a.so"));
  EXPECT_THAT(search.candidates("/up/a.so"), testing::ElementsAre(root / "etc/a.so"));
  EXPECT_THAT(search.candidates("/absolute/a.so"), testing::ElementsAre(root / "real/a.so"));
  EXPECT_THAT(search.candidates("/loop/a.so"), testing::IsEmpty());
}

TEST(FileSearch, TakesTheRootOfAJdkOrOfAJre) {
  const readers::FileSearch search{{}, "/here"};
  EXPECT_THAT(search.candidates("/opt/java/jre/lib/libjvm.so"),
              testing::Contains("/here/lib/libjvm.so"));
  EXPECT_THAT(search.candidates("/opt/java/lib/libjvm.so"),
              testing::Contains("/here/jre/lib/libjvm.so"));
}

}  // namespace
}  // namespace jdump::test
