#include "j9/vm/ddr.h"

#include <gmock/gmock.h>

#include <random>

#include "spi/failure.h"
#include "test/j9/vm_image.h"

namespace jdump::test {
namespace {

class DdrBlob : public testing::Test {
 protected:
  const std::string blob =
      BlobBuilder()
          .structure("Base", 8, {{"inherited", "U16", 2}}, {{"WIDE", 0x1122334455667788}})
          .structure("Derived", 24,
                     {{"tiny", "volatile U8", 1},
                      {"narrow", "I32", 4},
                      {"relative", "J9SRP(struct J9UTF8*)", 4},
                      {"pointer", "U8*", 0},
                      {"word", "UDATA", 0}},
                     {}, "Base")
          .bytes();
  const BytesMemory memory{0x1000, "\x01\x02\x03\x04\xf5\xff\xff\xff" + blob};
};

TEST(ReferenceWidth, FollowsTheFlagOnlyInABuildForBoth) {
  const auto widthIn = [](std::uint64_t compressed, std::uint64_t full, std::uint64_t flags) {
    const BytesMemory memory{0x1000, littleEndian(flags, 8)};
    spi::Gaps gaps;
    return j9::Vm(memory, gaps, j9::x8664FrameLayout(),
                  BlobBuilder()
                      .structure("J9JavaVM", 8, {{"extendedRuntimeFlags2", "UDATA", 0}},
                                 {{"J9_EXTENDED_RUNTIME2_COMPRESS_OBJECT_REFERENCES", 0x40},
                                  {"OMR_GC_COMPRESSED_POINTERS", compressed},
                                  {"OMR_GC_FULL_POINTERS", full}})
                      .bytes(),
                  0x1000)
        .referenceSize;
  };
  EXPECT_EQ(widthIn(1, 0, 0), 4U);
  EXPECT_EQ(widthIn(0, 1, 0), 8U);
  EXPECT_EQ(widthIn(1, 1, 0x40), 4U);
  EXPECT_EQ(widthIn(1, 1, 0), 8U);
}

TEST_F(DdrBlob, GivesEachFieldItsOffsetAndWidth) {
  const j9::Ddr ddr(j9::Ddr::blobAt(memory, 0x1008), memory);
  const std::map<std::string, std::uint64_t> expected{
      {"tiny", 0x02},           {"inherited", 0x0403},           {"narrow", 0xfffffff5},
      {"relative", 0xfffffff5}, {"pointer", 0xfffffff504030201}, {"word", 0xfffffff504030201}};
  for (const auto& [field, value] : expected) {
    EXPECT_EQ(ddr.member("Derived::" + field).read(0x1000), value) << field;
  }
  EXPECT_EQ(ddr.member("Derived::narrow").readSigned(0x1000), -11);
  EXPECT_EQ(ddr.size("Derived"), 24U);
  EXPECT_EQ(ddr.constant("WIDE"), 0x1122334455667788U);
}

TEST_F(DdrBlob, NamesWhatAReleaseLacks) {
  const j9::Ddr ddr(blob, memory);
  EXPECT_FALSE(ddr.findMember("Base::tiny"));
  EXPECT_FALSE(ddr.findConstant("NARROW"));
  EXPECT_EQ(spi::attempt([&] { return ddr.member("Base::tiny"); }).problem(),
            (Problem{ProblemKind::Unavailable, "this OpenJ9 does not describe Base::tiny", ""}));
}

TEST_F(DdrBlob, CutAnywhereIsRefusedOrStillRight) {
  int refused = 0;
  for (std::size_t size = 0; size < blob.size(); ++size) {
    const auto offset = spi::probe(
        [&] { return j9::Ddr(blob.substr(0, size), memory).member("Derived::narrow").offset(); });
    EXPECT_EQ(offset.value_or(4), 4U) << size;
    refused += offset ? 0 : 1;
  }
  EXPECT_GT(refused, 100);
}

TEST_F(DdrBlob, ScrambledFailsOnlyWithAProblem) {
  std::mt19937 random(6);
  for (int round = 0; round < 2000; ++round) {
    std::string damaged = blob;
    damaged[random() % damaged.size()] = static_cast<char>(random());
    EXPECT_NO_THROW(spi::probe([&] {
      const j9::Ddr ddr(damaged, memory);
      return ddr.member("Derived::inherited").read(0x1000) + ddr.constant("WIDE");
    })) << round;
  }
}

}  // namespace
}  // namespace jdump::test
