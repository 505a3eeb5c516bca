#include <gtest/gtest.h>

#include "hotspot/vm/cpu.h"
#include "spi/x86_64_registers.h"
#include "test/support/bytes_memory.h"

namespace jdump::test {
namespace {

using hotspot::CodeExit;
using namespace spi::x86_64;
using namespace std::string_literals;

constexpr Address kCode = 0x1000;
constexpr Address kCallerSp = 0x1200;
constexpr Address kReturnAddress = 0x7777;
constexpr Address kCallerFp = 0x5555;

struct Stop {
  Address offset;
  Address sp;
  Address fp;
};

/// The pc, sp and fp at the first return that the code can reach.
std::vector<std::optional<Address>> firstReturn(const std::string& code, const Stop& stop) {
  std::string image = code;
  image.resize(kCallerSp - kCode - 16, '\xf4');
  image += "\x55\x55\0\0\0\0\0\0\x77\x77\0\0\0\0\0\0"s;
  const BytesMemory memory(kCode, image);
  spi::Registers registers;
  registers[Rip] = kCode + stop.offset;
  registers[Rsp] = stop.sp;
  registers[Rbp] = stop.fp;
  std::vector<std::optional<Address>> found;
  hotspot::x8664Cpu().followCode(
      memory, registers, {kCode, kCode + code.size()}, [&](const CodeExit& exit) {
        if (exit.kind == CodeExit::Kind::Return)
          found = {exit.registers[Rip], exit.registers[Rsp], exit.registers[Rbp]};
        return !found.empty();
      });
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
    EXPECT_EQ(firstReturn(code, stop),
              (std::vector<std::optional<Address>>{kReturnAddress, kCallerSp, kCallerFp}))
        << "from offset " << stop.offset;
  }
  EXPECT_TRUE(firstReturn(code, {14, body, 0}).empty());
}

TEST(CodeFollower, DoesNotGuessWhatItCannotWorkOut) {
  const std::string code = "\x48\x29\xd4\xc3";  // sub rsp, rdx; ret
  EXPECT_EQ(firstReturn(code, {0, kCallerSp - 8, 1}),
            (std::vector<std::optional<Address>>{{}, {}, 1}));
}

}  // namespace
}  // namespace jdump::test
