#include "hotspot/code/compressed_stream.h"

#include <gtest/gtest.h>

#include <random>

#include "test/support/bytes_memory.h"

namespace jdump::test {
namespace {

using hotspot::CompressedStream;

std::string encode(std::uint32_t value, bool excludesZero) {
  const std::uint32_t excluded = excludesZero ? 1 : 0;
  const std::uint32_t finalDigits = 192 - excluded;
  std::string bytes;
  for (; value >= finalDigits && bytes.size() < 4; value = (value - finalDigits) / 64) {
    bytes += static_cast<char>(192 + (value - finalDigits) % 64);
  }
  return bytes + static_cast<char>(value + excluded);
}

TEST(CompressedStream, ReadsBackAnyInteger) {
  std::mt19937 random(1);
  for (int i = 0; i < 5000; ++i) {
    const auto value = static_cast<std::uint32_t>(random() >> random() % 32);
    const bool excludesZero = i % 2 == 0;
    const BytesMemory memory(0x1000, encode(value, excludesZero) + "!");
    CompressedStream stream(memory, 0x1000, excludesZero);
    ASSERT_EQ(stream.unsignedInt(), value);
    ASSERT_EQ(stream.byte(), '!');
  }
}

TEST(CompressedStream, HasTheSignInTheLowestBit) {
  const BytesMemory memory(0x1000, std::string("\0\1\2\3", 4) + encode(UINT32_MAX, false));
  CompressedStream stream(memory, 0x1000, false);
  for (const std::int32_t expected : {0, -1, 1, -2, INT32_MIN}) {
    EXPECT_EQ(stream.signedInt(), expected);
  }
}

TEST(CompressedStream, RejectsAnExcludedZeroAndASuddenEnd) {
  const BytesMemory memory(0x1000, std::string("\0\xff", 2));
  EXPECT_THROW(CompressedStream(memory, 0x1000, true).unsignedInt(), spi::Failure);
  EXPECT_THROW(CompressedStream(memory, 0x1001, false).unsignedInt(), spi::Failure);
}

}  // namespace
}  // namespace jdump::test
