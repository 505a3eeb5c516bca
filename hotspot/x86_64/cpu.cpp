#include "hotspot/vm/cpu.h"

#include <bit>

#include "spi/x86_64_registers.h"

namespace jdump::hotspot {
namespace {

class X8664Cpu final : public Cpu {
 public:
  FrameSlots frameSlots(const ReleaseRules& rules) const override {
    return usualFrameSlots(rules.interpreterKeepsMirror() ? -6 : -5, -6);
  }

  RegisterRoles registerRoles(const ReleaseRules& /*rules*/) const override {
    using namespace spi::x86_64;
    return {.bytecodePointer = R13, .senderSp = R13, .exceptionPc = Rdx};
  }

  // Each general register has two numbers, in the order of their encoding.
  bool isFramePointer(std::uint32_t vmRegister) const override { return vmRegister == 2 * 5; }

  // The return barrier begins with "mov rsp, [r15 + disp32]".
  std::optional<Address> returnBarrierEntryOffset(const spi::Memory& memory,
                                                  Address pc) const override {
    constexpr std::uint64_t kLoad = 0xa78b49;
    if (memory.tryUnsigned(pc, 3) != kLoad) return std::nullopt;
    return memory.u32(pc + 3);
  }

  // Exactly one of bits 12 to 15 is set, and the address begins just above it.
  ZPointer decodeZPointer(std::uint64_t colored) const override {
    constexpr unsigned kFirstRemapBit = 12;
    const std::uint64_t remapBits = colored >> kFirstRemapBit & 0xf;
    if (!std::has_single_bit(remapBits)) spi::corrupt("{:#x} is not a ZGC pointer", colored);
    const auto epoch = static_cast<unsigned>(std::countr_zero(remapBits));
    return {colored >> (kFirstRemapBit + epoch + 1), epoch};
  }

  // The barrier is "cmp dword [r15 + disp8], colour", among the prologue's last instructions.
  std::uint64_t entryBarrierColor(const spi::Memory& memory, Address frameComplete) const override {
    constexpr std::uint64_t kCompare = 0x7f8141;
    constexpr Address kLength = 8;
    constexpr Address kFarthest = 32;
    for (Address back = kLength; back <= kFarthest; ++back) {
      if (memory.unsignedAt(frameComplete - back, 3) == kCompare)
        return memory.u32(frameComplete - back + 4);
    }
    spi::unavailable("the compiled method at {:#x} has no entry barrier", frameComplete);
  }
};

}  // namespace

const Cpu& x8664Cpu() {
  static const X8664Cpu kCpu;
  return kCpu;
}

}  // namespace jdump::hotspot
