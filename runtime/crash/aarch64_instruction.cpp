// Only the classes of instructions are told apart. The kernel gives the address of every fault.
#include "runtime/crash/instructions.h"
#include "spi/memory.h"

namespace jdump::runtime {
namespace {

struct Encoding {
  std::uint32_t mask;
  std::uint32_t value;
  std::string_view extension = {};
};

constexpr Encoding kAtomic{0x3f200c00, 0x38200000, "LSE"};
constexpr Encoding kCompareAndSwap{0x3fa07c00, 0x08a07c00, "LSE"};
constexpr Encoding kLoadAcquire{0x3ffffc00, 0x38bfc000, "RCpc"};
constexpr std::array<Encoding, 10> kExtensions{{
    kLoadAcquire,
    kAtomic,
    kCompareAndSwap,
    {0x1e000000, 0x04000000, "SVE"},
    {0x9e000000, 0x80000000, "SME"},
    {0x9fe0fc00, 0x0e809400, "DotProd"},
    {0xdfe0f400, 0x4e80a400, "I8MM"},
    {0x7fe0e000, 0x1ac04000, "CRC32"},
    {0xffff8c00, 0x4e280800, "AES"},
    {0xffe00000, 0x1ee00000, "FP16"},
}};

bool matches(std::uint32_t word, const Encoding& encoding) {
  return (word & encoding.mask) == encoding.value;
}

void describeAccess(std::uint32_t word, const Crash& crash, FaultingInstruction& found) {
  using enum FaultingInstruction::Action;
  const auto bits = [&](unsigned low, unsigned count) { return word >> low & ((1U << count) - 1); };
  const bool isVector = bits(26, 1) != 0;
  bool isLoad = bits(22, 1) != 0;
  found.size = 1U << bits(30, 2);
  if (bits(28, 2) == 2) {
    found.size = 2 * (isVector ? 4U << bits(30, 2) : 4U << bits(31, 1));
  } else if (bits(28, 2) == 3 && bits(23, 1) != 0) {
    isVector ? void(found.size = 16) : void(isLoad = true);
  } else if (bits(28, 2) == 0 && isVector) {
    found.size = 8U << bits(30, 1);
  }
  if (matches(word, kAtomic) || matches(word, kCompareAndSwap))
    isLoad = matches(word, kLoadAcquire);
  found.action = isLoad ? Read : Write;
  constexpr std::uint32_t kStackPointer = 31;
  const std::uint32_t number = bits(5, 5);
  found.baseRegister = number == kStackPointer ? "sp" : fmt::format("x{}", number);
  found.base =
      number == kStackPointer ? crash.stackPointer : registerNamed(crash, found.baseRegister);
  // That is its name in a log from Linux.
  if (!found.base) found.base = registerNamed(crash, fmt::format("r{}", number));
  found.address = crash.faultAddress;
}

}  // namespace

std::optional<FaultingInstruction> decodeAarch64(std::span<const std::byte> code,
                                                 const Crash& crash) {
  constexpr Encoding kUndefined{0xffff0000, 0};
  constexpr Encoding kBreakpoint{0xffe0001f, 0xd4200000};
  constexpr Encoding kLoadOrStore{0x0a000000, 0x08000000};
  constexpr Encoding kLiteral{0x3b000000, 0x18000000};
  if (code.size() < sizeof(std::uint32_t)) return std::nullopt;
  const auto word = static_cast<std::uint32_t>(spi::littleEndian(code.first(4)));
  FaultingInstruction found{fmt::format("{:#010x}", word)};
  const auto* needed =
      std::ranges::find_if(kExtensions, [&](const Encoding& each) { return matches(word, each); });
  if (needed != kExtensions.end()) found.extension = needed->extension;
  if (matches(word, kUndefined) || matches(word, kBreakpoint))
    found.action = FaultingInstruction::Action::Trap;
  if (matches(word, kLoadOrStore) && !matches(word, kLiteral)) describeAccess(word, crash, found);
  return found;
}

}  // namespace jdump::runtime
