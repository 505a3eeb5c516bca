#include <gtest/gtest.h>

#include "readers/cpu/architectures.h"
#include "test/support/bytes_memory.h"

namespace jdump::test {
namespace {

using spi::CodeExit;
using namespace std::string_literals;

constexpr Address kCode = 0x1000;
constexpr Address kCallerSp = 0x1200;
constexpr Address kReturnAddress = 0x7777;
constexpr Address kCallerFp = 0x5555;
constexpr Address kSignature = 0x7fULL << 48;

struct Stop {
  Address offset;
  Address sp;
  Address fp;
  Address link = 0;
};

/// The pc, sp and fp at the first return that the code can reach.
std::vector<std::optional<Address>> firstReturn(const spi::Architecture& cpu,
                                                const std::string& code, const Stop& stop) {
  std::string image = code;
  image.resize(kCallerSp - kCode - 16, '\xf4');
  image += "\x55\x55\0\0\0\0\0\0\x77\x77\0\0\0\0\0\0"s;
  const BytesMemory memory(kCode, image);
  spi::Registers registers;
  registers.at(cpu.pc) = kCode + stop.offset;
  registers.at(cpu.sp) = stop.sp;
  registers.at(cpu.fp) = stop.fp;
  if (cpu.linkRegister) registers.at(*cpu.linkRegister) = stop.link;
  std::vector<std::optional<Address>> found;
  cpu.followCode(
      {memory, registers, {kCode, kCode + code.size()}, kSignature, [&](const CodeExit& exit) {
         if (exit.kind == CodeExit::Kind::Return)
           found = {exit.registers.at(cpu.pc), exit.registers.at(cpu.sp),
                    exit.registers.at(cpu.fp)};
         return !found.empty();
       }});
  return found;
}

TEST(CodeFollower, FindsTheCallerFromEveryInstructionOfAMethod) {
  const std::string code =
      "\x55"              // push rbp
      "\x48\x83\xec\x20"  // sub rsp, 32
      "\x48\x31\xed"      // xor rbp, rbp
      "\x50"              // push rax
      "\xff\xd0"          // call rax
      "\x58"              // pop rax
      "\x75\x02"          // jne over the next
      "\xeb\xfe"          // an endless loop
      "\x48\x83\xc4\x20"  // add rsp, 32
      "\x5d"              // pop rbp
      "\xc3"s;            // ret
  const Address body = kCallerSp - 48;
  for (const Stop& stop : {Stop{0, kCallerSp - 8, kCallerFp}, Stop{1, kCallerSp - 16, kCallerFp},
                           Stop{5, body, kCallerFp}, Stop{8, body, 0}, Stop{9, body - 8, 0},
                           Stop{11, body - 8, 0}, Stop{12, body, 0}, Stop{16, body, 0},
                           Stop{20, kCallerSp - 16, 0}, Stop{21, kCallerSp - 8, kCallerFp}}) {
    EXPECT_EQ(firstReturn(readers::x8664Architecture(), code, stop),
              (std::vector<std::optional<Address>>{kReturnAddress, kCallerSp, kCallerFp}))
        << "from offset " << stop.offset;
  }
  EXPECT_TRUE(firstReturn(readers::x8664Architecture(), code, {14, body, 0}).empty());
}

TEST(CodeFollower, FindsTheCallerFromEveryInstructionOfAMethodOfAarch64) {
  const std::array<std::uint32_t, 15> words{0xd503233f,   // paciasp
                                            0xd100c3ff,   // sub sp, sp, #48
                                            0xa9027bfd,   // stp x29, x30, [sp, #32]
                                            0xd280001d,   // mov x29, #0
                                            0xa9bf07e0,   // stp x0, x1, [sp, #-16]!
                                            0xd63f0100,   // blr x8
                                            0xb8e003be,   // ldaddal w0, w30, [x29]
                                            0x4cdf73e0,   // ld1 {v0.16b}, [sp], #16
                                            0x54000041,   // b.ne over the next
                                            0x14000000,   // an endless loop
                                            0xa9427bfd,   // ldp x29, x30, [sp, #32]
                                            0xd2800608,   // mov x8, #48
                                            0x8b2863ff,   // add sp, sp, x8
                                            0xd50323bf,   // autiasp
                                            0xd65f03c0};  // ret
  const std::string code(reinterpret_cast<const char*>(words.data()), sizeof words);
  const Address body = kCallerSp - 48;
  const Address link = kReturnAddress | 0x2aULL << 48;
  for (const Stop& stop :
       {Stop{0, kCallerSp, kCallerFp, kReturnAddress}, Stop{4, kCallerSp, kCallerFp, link},
        Stop{8, body, kCallerFp, link}, Stop{12, body, kCallerFp, link}, Stop{16, body, 0, link},
        Stop{20, body - 16, 0, link}, Stop{24, body - 16, 0, 1}, Stop{28, body - 16, 0, 1},
        Stop{32, body, 0, 1}, Stop{40, body, 0, 1}, Stop{44, body, kCallerFp, link},
        Stop{52, kCallerSp, kCallerFp, link}, Stop{56, kCallerSp, kCallerFp, kReturnAddress}}) {
    EXPECT_EQ(firstReturn(readers::aarch64Architecture(), code, stop),
              (std::vector<std::optional<Address>>{kReturnAddress, kCallerSp, kCallerFp}))
        << "from offset " << stop.offset;
  }
  EXPECT_TRUE(firstReturn(readers::aarch64Architecture(), code, {36, body, 0}).empty());
}

TEST(CodeFollower, DoesNotGuessWhatItCannotWorkOut) {
  const std::string code = "\x48\x29\xd4\xc3";  // sub rsp, rdx; ret
  EXPECT_EQ(firstReturn(readers::x8664Architecture(), code, {0, kCallerSp - 8, 1}),
            (std::vector<std::optional<Address>>{{}, {}, 1}));
}

}  // namespace
}  // namespace jdump::test
