#include "j9/code/debug_info.h"

#include <gmock/gmock.h>

#include <random>

#include "j9/code/liveness.h"
#include "test/j9/vm_image.h"

namespace jdump::test {
namespace {

/// In the shortest of the four forms, whose first byte is the most significant.
std::string lineEntry(std::uint64_t bytecodes, std::int64_t lines) {
  const auto bits = static_cast<std::uint64_t>(lines);
  const auto form = [](std::uint64_t value, std::size_t rest) {
    return littleEndian(value >> (8 * rest), 1) + littleEndian(value, rest);
  };
  if (bytecodes < 32 && lines >= 0 && lines < 4) return form(bytecodes << 2 | bits, 0);
  if (bytecodes < 32 && std::abs(lines) < 256)
    return form(0x8000 | bytecodes << 9 | (bits & 0x1ff), 1);
  if (bytecodes < 128 && std::abs(lines) < 8192)
    return form(0xc00000 | bytecodes << 14 | (bits & 0x3fff), 2);
  return form(0xe00000 | (lines < 0 ? 0x10000 : 0) | bytecodes, 2) + littleEndian(bits, 2);
}

TEST(J9LineTables, ComeBackAsTheyWereEncoded) {
  std::mt19937 random(7);
  for (int round = 0; round < 300; ++round) {
    std::vector<j9::LineStart> lines;
    std::string entries;
    for (j9::LineStart last; lines.size() < 20; last = lines.back()) {
      const auto bci = static_cast<std::uint16_t>(last.bci + random() % (2U << random() % 10));
      const auto line = static_cast<std::uint16_t>(last.line + random() % (2U << random() % 16));
      entries += lineEntry(bci - last.bci, line - last.line);
      lines.push_back({bci, line});
    }
    const std::string counts = round % 2 == 0
                                   ? littleEndian(entries.size() << 16 | 40, 8)
                                   : littleEndian(41, 8) + littleEndian(entries.size(), 4);
    EXPECT_EQ(
        j9::readLines(BytesMemory(0x100, littleEndian(1, 4).append(counts).append(entries)), 0x100),
        lines)
        << round;
  }
}

TEST(J9Liveness, FollowsBranchesAndHandlersAndStopsAtAStore) {
  // 0: ifeq 6; 3: aload_1; 4: astore_2; 5: return; 6: astore_3; 7: aload_3; 8: aload_2; 9: return;
  // 10: aload 4; 12: athrow
  const std::string code("\x99\x06\x00\x2b\x4d\xac\x4e\x2d\x2c\xac\x19\x04\xbf", 13);
  const std::vector<javalib::ExceptionHandler> handlers{{{7, 9}, 10, true}};
  const auto liveAt = [&](std::size_t bci) {
    std::string slots;
    for (std::uint32_t slot = 0; slot < 5; ++slot) {
      if (j9::isReadLater(code, handlers, bci, slot)) slots += std::to_string(slot);
    }
    return slots;
  };
  EXPECT_EQ(liveAt(0), "124");
  EXPECT_EQ(liveAt(3), "1");
  EXPECT_EQ(liveAt(7), "234");
  EXPECT_FALSE(j9::isReadLater("\xca\x2b\xac", {}, 0, 1))
      << "the operand under a breakpoint is no instruction";
}

}  // namespace
}  // namespace jdump::test
