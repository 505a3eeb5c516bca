#include <algorithm>
#include <numeric>

#include "readers/cpu/aarch64/instructions.h"
#include "readers/cpu/architectures.h"
#include "spi/aarch64_registers.h"

namespace jdump::readers {
namespace aarch64 {
namespace {

using namespace spi::aarch64;

constexpr std::size_t kGeneralRegisters = Pc + 1;
constexpr std::array<std::string_view, kGeneralRegisters> kNames{
    "x0",  "x1",  "x2",  "x3",  "x4",  "x5",  "x6",  "x7",  "x8",  "x9",  "x10",
    "x11", "x12", "x13", "x14", "x15", "x16", "x17", "x18", "x19", "x20", "x21",
    "x22", "x23", "x24", "x25", "x26", "x27", "x28", "x29", "x30", "sp",  "pc"};

// The status note and a signal frame both have the registers in DWARF's order.
constexpr auto kStatusSlots = [] {
  std::array<spi::Architecture::RegisterSlot, kGeneralRegisters + 1> slots{};
  for (std::size_t number = 0; number < kGeneralRegisters; ++number) {
    slots.at(number) = {kNames.at(number), number};
  }
  slots.back() = {"pstate", {}};
  return slots;
}();
constexpr auto kInSignalFrame = [] {
  std::array<std::size_t, kGeneralRegisters> numbers{};
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}();

constexpr std::string_view kThreadPointer = "tpidr";
constexpr std::string_view kSignatureMask = "pauth_cmask";

std::optional<std::uint64_t> named(const ImageThread& thread, std::string_view name) {
  const auto found = std::ranges::find(thread.registers, name, &jdump::Register::name);
  return found != thread.registers.end() ? std::optional(found->value) : std::nullopt;
}

// By the time of a dump, the kernel has forgotten which call a thread was in. One that is to be
// restarted has its first argument back and its pc at the svc; any other is past it.
std::optional<spi::SystemCall> systemCall(const spi::Memory& memory, const ImageThread& thread) {
  constexpr std::uint64_t kSvc = 0xd4000001;
  constexpr std::int64_t kInterrupted = -4;
  const auto x = [&](std::size_t number) { return thread.registers.at(number).value; };
  const auto next = memory.tryUnsigned(x(Pc), 4);
  const bool isPast = next != kSvc && memory.tryUnsigned(x(Pc) - 4, 4) == kSvc;
  // Without the code, the call is only possible.
  if (next && next != kSvc && !isPast) return std::nullopt;
  return spi::SystemCall{
      x(8),
      {isPast ? 0 : x(0), x(1), x(2), x(3)},
      next == kSvc || (isPast && static_cast<std::int64_t>(x(0)) == kInterrupted)};
}

Address threadPointer(const ImageThread& thread) {
  return named(thread, kThreadPointer).value_or(0);
}

// Without the note, only the bits that no address of code uses are known to be free.
Address signatureBits(const ImageThread& thread) {
  return named(thread, kSignatureMask).value_or(0) | 0xffffULL << 48;
}

bool followsCall(const spi::Memory& memory, Address address) {
  const std::uint64_t before =
      address % 4 == 0 ? memory.tryUnsigned(address - 4, 4).value_or(0) : 0;
  return (before & 0xfc000000) == 0x94000000 || (before & 0xfee00000) == 0xd6200000;  // bl, blr
}

}  // namespace
}  // namespace aarch64

const spi::Architecture& aarch64Architecture() {
  using namespace aarch64;
  using namespace std::string_view_literals;
  static constexpr std::array<spi::Architecture::NoteRegister, 2> kNoteRegisters{
      {{kThreadPointer, 0x401, 0}, {kSignatureMask, 0x406, 1}}};
  static constexpr std::array<std::size_t, 11> kCalleeSaved{
      19, 20, 21, 22, 23, 24, 25, 26, 27, 28, spi::aarch64::Fp};
  static constexpr spi::Architecture kArchitecture{
      .name = spi::aarch64::kName,
      .elfMachine = 183,
      .statusRegisters = kStatusSlots,
      .noteRegisters = kNoteRegisters,
      .pc = spi::aarch64::Pc,
      .sp = spi::aarch64::Sp,
      .fp = spi::aarch64::Fp,
      .linkRegister = spi::aarch64::Lr,
      .calleeSaved = kCalleeSaved,
      // mov x8, #139; svc #0
      .signalFrame = {"\x68\x11\x80\xd2\x01\x00\x00\xd4"sv, 0, 312, kInSignalFrame},
      .futexCall = 98,
      .restartCall = 128,
      .threadRecordIsBelowPointer = true,
      .systemCall = aarch64::systemCall,
      .threadPointer = aarch64::threadPointer,
      .signatureBits = aarch64::signatureBits,
      .followsCall = aarch64::followsCall,
      .followCode = [](const auto& walk) { return followCode(kArchitecture, simulate, walk); },
  };
  return kArchitecture;
}

}  // namespace jdump::readers
