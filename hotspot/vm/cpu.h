#pragma once

#include <cstdint>
#include <optional>

#include "hotspot/vm/release_rules.h"
#include "spi/memory.h"

namespace jdump::hotspot {

/// Where the parts of a frame lie, in words from the frame pointer.
struct FrameSlots {
  std::int64_t link;
  std::int64_t returnAddress;
  std::int64_t callerSp;
  // The rest are the interpreter's.
  std::int64_t senderSp;
  /// The top of the operand stack during a call of a method, and otherwise 0.
  std::int64_t lastSp;
  std::int64_t method;
  std::int64_t cache;
  std::int64_t locals;
  std::int64_t bcp;
  std::int64_t monitorTop;
  /// In the frame with which the VM calls Java.
  std::int64_t callWrapper;
};

/// The processors differ only in these two slots.
constexpr FrameSlots usualFrameSlots(std::int64_t cache, std::int64_t callWrapper) {
  return {.link = 0,
          .returnAddress = 1,
          .callerSp = 2,
          .senderSp = -1,
          .lastSp = -2,
          .method = -3,
          .cache = cache,
          .locals = cache - 1,
          .bcp = cache - 2,
          .monitorTop = cache - 3,
          .callWrapper = callWrapper};
}

/// What HotSpot does differently on each processor.
class Cpu : public backend::NonCopyable {
 public:
  /// By DWARF number.
  struct RegisterRoles {
    std::size_t bytecodePointer;
    /// The caller's stack pointer, on the way into an interpreted method.
    std::size_t senderSp;
    /// The return address, while an exception moves to the caller.
    std::size_t exceptionPc;
  };

  struct ZPointer {
    Address address = 0;
    /// Bit 0 flips when the young generation begins to relocate, and bit 1 with the old one.
    unsigned remapEpoch = 0;
  };

  virtual FrameSlots frameSlots(const ReleaseRules& rules) const = 0;
  virtual RegisterRoles registerRoles(const ReleaseRules& rules) const = 0;
  /// Whether a register, as numbered in debug information, is the frame pointer.
  virtual bool isFramePointer(std::uint32_t vmRegister) const = 0;

  /// If the code is the barrier to which a continuation's oldest thawed frame returns: where in a
  /// JavaThread it finds the ContinuationEntry.
  virtual std::optional<Address> returnBarrierEntryOffset(const spi::Memory& memory,
                                                          Address pc) const = 0;

  /// Takes apart a pointer, or a bare colour, of the generational ZGC.
  virtual ZPointer decodeZPointer(std::uint64_t colored) const = 0;
  /// The colour in the entry barrier of an nmethod whose frame is complete at that address.
  virtual std::uint64_t entryBarrierColor(const spi::Memory& memory,
                                          Address frameComplete) const = 0;
};

const Cpu& aarch64Cpu();
const Cpu& x8664Cpu();

}  // namespace jdump::hotspot
