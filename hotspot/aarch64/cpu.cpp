#include "hotspot/vm/cpu.h"

#include <bit>

#include "spi/aarch64_registers.h"

namespace jdump::hotspot {
namespace {

class Aarch64Cpu final : public Cpu {
 public:
  // Next to the mirror is a slot of padding, which later holds the extended stack pointer.
  FrameSlots frameSlots(const ReleaseRules& rules) const override {
    return usualFrameSlots(rules.interpreterKeepsMirror() ? -7 : -5, -8);
  }

  RegisterRoles registerRoles(const ReleaseRules& rules) const override {
    return {.bytecodePointer = 22, .senderSp = rules.feature() >= 20 ? 19U : 13U, .exceptionPc = 3};
  }

  // Each general register has two numbers.
  bool isFramePointer(std::uint32_t vmRegister) const override {
    return vmRegister == 2 * spi::aarch64::Fp;
  }

  // The return barrier begins with "ldr x8, [x28, #offset]; mov sp, x8".
  std::optional<Address> returnBarrierEntryOffset(const spi::Memory& memory,
                                                  Address pc) const override {
    constexpr std::uint64_t kOffsetField = 0xfff << 10;
    constexpr std::uint64_t kBothInstructions = 0x9100011f'f9400388;
    const std::uint64_t code = memory.tryWord(pc).value_or(0);
    if ((code & ~kOffsetField) != kBothInstructions) return std::nullopt;
    return ((code & kOffsetField) >> 10) * kWordSize;
  }

  // Exactly one of bits 12 to 15 is clear, and the address begins above them.
  ZPointer decodeZPointer(std::uint64_t colored) const override {
    const std::uint64_t remapBits = ~colored >> 12 & 0xf;
    if (!std::has_single_bit(remapBits)) spi::corrupt("{:#x} is not a ZGC pointer", colored);
    return {colored >> 16, static_cast<unsigned>(std::countr_zero(remapBits))};
  }

  // The barrier begins with "ldr w8, guard", among the prologue's last instructions.
  std::uint64_t entryBarrierColor(const spi::Memory& memory, Address frameComplete) const override {
    constexpr std::uint32_t kDistanceField = 0x7ffff << 5;
    constexpr std::uint32_t kLoad = 0x18000008;
    constexpr Address kFarthest = 96;
    for (Address at = frameComplete - 4; at >= frameComplete - kFarthest; at -= 4) {
      const std::uint32_t code = memory.u32(at);
      if ((code & ~kDistanceField) == kLoad) return memory.u32(at + ((code & kDistanceField) >> 3));
    }
    spi::unavailable("the compiled method at {:#x} has no entry barrier", frameComplete);
  }
};

}  // namespace

const Cpu& aarch64Cpu() {
  static const Aarch64Cpu kCpu;
  return kCpu;
}

}  // namespace jdump::hotspot
