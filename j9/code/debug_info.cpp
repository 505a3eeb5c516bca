// The structure is three words of 32 bits: a pointer to the variables, which is odd if they follow
// the lines; the lines' count and size, which is odd if the size has a word of its own; and the
// count of variables.
#include "j9/code/debug_info.h"

#include <bit>

namespace jdump::j9 {
namespace {

constexpr Address kInfoSize = 12;

struct LineTable {
  Address begin = 0;
  std::uint32_t count = 0;
  std::uint32_t size = 0;
};

LineTable lineTableOf(const spi::Memory& memory, Address info) {
  const std::uint32_t packed = memory.u32(info + 4);
  if (packed % 2 == 0) return {info + kInfoSize, packed >> 1 & 0x7fff, packed >> 16};
  return {info + kInfoSize + 4, packed >> 1 & UINT16_MAX, memory.u32(info + kInfoSize)};
}

/// The bits of an entry, whose form is told by how many ones it begins with.
class DeltaEntry {
 public:
  DeltaEntry(const spi::Memory& memory, Address& next)
      : memory_(memory), next_(next), bits_(memory.u8(next++)) {}

  int form() const { return form_; }
  /// Appends the next bytes, as a little-endian number.
  DeltaEntry& extend(std::size_t bytes) {
    bits_ = bits_ << (8 * bytes) | memory_.unsignedAt(std::exchange(next_, next_ + bytes), bytes);
    return *this;
  }
  /// take() and takeSigned() remove the lowest `width` bits that are left, and return them.
  std::int64_t take(std::size_t width) {
    return static_cast<std::int64_t>(std::exchange(bits_, bits_ >> width) & ((1ULL << width) - 1));
  }
  std::int64_t takeSigned(std::size_t width) {
    return spi::signExtended(static_cast<std::uint64_t>(take(width)), width);
  }

 private:
  const spi::Memory& memory_;
  Address& next_;
  std::uint64_t bits_;
  int form_ = std::countl_one(static_cast<std::uint8_t>(bits_));
};

struct VariableScope {
  void step(DeltaEntry entry) {
    switch (entry.form()) {
      case 0:
        length += entry.takeSigned(6);
        slot += entry.take(1);
        break;
      case 1:
        length += entry.extend(1).takeSigned(8);
        start += entry.takeSigned(5);
        slot += entry.take(1);
        break;
      case 2:
        length += entry.extend(2).takeSigned(11);
        start += entry.takeSigned(9);
        slot += entry.take(1);
        break;
      case 3:
        length += entry.extend(2).takeSigned(18);
        slot += entry.take(2);
        start += entry.extend(2).takeSigned(16);
        break;
      default:
        for (std::int64_t* part : {&slot, &start, &length}) {
          *part += entry.extend(4).takeSigned(32);
        }
    }
  }

  std::int64_t slot = 0;
  std::int64_t start = 0;
  std::int64_t length = 0;
};

}  // namespace

std::vector<LineStart> readLines(const spi::Memory& memory, Address info) {
  auto [next, count, size] = lineTableOf(memory, info);
  std::vector<LineStart> lines;
  std::int64_t bci = 0;
  std::int64_t line = 0;
  while (lines.size() < count) {
    DeltaEntry entry(memory, next);
    switch (entry.form()) {
      case 0:
        line += entry.take(2);
        bci += entry.take(5);
        break;
      case 1:
        line += entry.extend(1).takeSigned(9);
        bci += entry.take(5);
        break;
      case 2:
        line += entry.extend(2).takeSigned(14);
        bci += entry.take(7);
        break;
      case 3:
        bci += entry.extend(2).take(16);
        line += entry.extend(2).take(16);
        break;
      default: spi::corrupt("the line table at {:#x} is damaged", info);
    }
    lines.push_back({static_cast<std::uint16_t>(bci), static_cast<std::uint16_t>(line)});
  }
  return lines;
}

std::vector<javalib::Variables::Scoped> readVariables(const Vm& vm, Address info) {
  constexpr std::int64_t kHasGenericSignature = 0x10000;
  const LineTable lines = lineTableOf(vm.memory, info);
  Address next = vm.memory.u32(info) % 2 != 0 ? lines.begin + lines.size : vm.followRelative(info);
  std::vector<javalib::Variables::Scoped> variables;
  VariableScope scope;
  for (std::uint32_t left = vm.memory.u16(info + 8); left > 0; --left) {
    scope.step(DeltaEntry(vm.memory, next));
    javalib::Variable variable{static_cast<std::uint32_t>(scope.slot), vm.textAt(next),
                               vm.textAt(next + 4)};
    next += (scope.length & kHasGenericSignature) != 0 ? 12 : 8;
    scope.length &= ~kHasGenericSignature;
    variables.push_back(
        {{static_cast<Address>(scope.start), static_cast<Address>(scope.start + scope.length)},
         std::move(variable)});
  }
  return variables;
}

}  // namespace jdump::j9
