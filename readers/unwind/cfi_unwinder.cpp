#include "readers/unwind/cfi_unwinder.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <unordered_map>

#include "spi/limits.h"

namespace jdump::readers {
namespace {

using Operations = std::span<const Dwarf_Op>;

struct FreeDeleter {
  void operator()(void* pointer) const { std::free(pointer); }
};

/// The few DWARF operations that compilers and glibc use in unwind tables.
class CfiEvaluator {
 public:
  CfiEvaluator(const spi::Memory& memory, const spi::Registers& registers)
      : memory_(memory), registers_(registers) {}

  void setFrameAddress(Operations operations) { frameAddress_ = evaluate(operations); }
  Address frameAddress() const { return frameAddress_; }

  std::uint64_t registerValue(Operations operations) {
    if (operations.front().atom == DW_OP_regx) return known(operations.front().number);
    if (operations.back().atom == DW_OP_stack_value) {
      return evaluate(operations.first(operations.size() - 1));
    }
    return memory_.word(evaluate(operations));
  }

 private:
  std::uint64_t known(std::uint64_t number) const {
    if (number >= registers_.size() || !registers_.at(number)) {
      spi::unavailable("an unwind table needs register {}, which is not known", number);
    }
    return *registers_.at(number);
  }

  std::uint64_t pop() {
    if (stack_.empty()) spi::corrupt("an unwind table has a broken expression");
    const std::uint64_t top = stack_.back();
    stack_.pop_back();
    return top;
  }

  std::uint64_t binary(std::uint8_t atom) {
    const std::uint64_t right = pop();
    const std::uint64_t left = pop();
    switch (atom) {
      case DW_OP_plus: return left + right;
      case DW_OP_minus: return left - right;
      case DW_OP_and: return left & right;
      case DW_OP_shl: return left << (right % 64);
      case DW_OP_ge: return left >= right ? 1 : 0;
      default: spi::unavailable("an unwind table uses the DWARF operation {:#x}", atom);
    }
  }

  std::uint64_t apply(const Dwarf_Op& op) {
    if (op.atom >= DW_OP_lit0 && op.atom <= DW_OP_lit31) return op.atom - DW_OP_lit0;
    if (op.atom >= DW_OP_breg0 && op.atom <= DW_OP_breg31) {
      return known(op.atom - DW_OP_breg0) + op.number;
    }
    switch (op.atom) {
      case DW_OP_bregx: return known(op.number) + op.number2;
      case DW_OP_call_frame_cfa: return frameAddress_;
      case DW_OP_plus_uconst: return pop() + op.number;
      case DW_OP_deref: return memory_.word(pop());
      default: return binary(op.atom);
    }
  }

  std::uint64_t evaluate(Operations operations) {
    stack_.clear();
    for (const Dwarf_Op& op : operations) {
      const std::uint64_t value = apply(op);
      stack_.push_back(value);
    }
    return pop();
  }

  const spi::Memory& memory_;
  const spi::Registers& registers_;
  Address frameAddress_ = 0;
  std::vector<std::uint64_t> stack_;
};

/// A module's file header, changed to describe no sections, and no segment but the index of the
/// unwind tables, which begins `distance` bytes after the result.
std::vector<std::byte> headersFor(std::span<const std::byte> fileHeader, const elf::Segment& index,
                                  std::uint64_t distance) {
  struct {
    Elf64_Ehdr file;
    Elf64_Phdr index;
  } headers{};
  std::memcpy(&headers.file, fileHeader.data(), sizeof headers.file);
  headers.file.e_phoff = htole64(sizeof headers.file);
  headers.file.e_phnum = htole16(1);
  headers.file.e_shoff = headers.file.e_shnum = headers.file.e_shstrndx = 0;
  headers.index.p_type = htole32(PT_GNU_EH_FRAME);
  headers.index.p_offset = htole64(sizeof headers + distance);
  headers.index.p_vaddr = htole64(index.address);
  headers.index.p_filesz = htole64(index.fileSize);
  const auto bytes = std::as_bytes(std::span(&headers, 1));
  return {bytes.begin(), bytes.end()};
}

}  // namespace

/// One module's tables, handed to libdw as an ELF image that holds nothing else.
class CfiUnwinder::Tables {
 public:
  Tables(const ElfModule& module, const spi::Memory& memory) : bias_(module.bias()) {
    memory.u8(module.facts().base);  // says so if the module is cut off
    const elf::Segment* index = module.findSegment(PT_GNU_EH_FRAME);
    const elf::Segment* load =
        index != nullptr ? module.loadSegmentAt(bias_ + index->address) : nullptr;
    if (load == nullptr) spi::unavailable("{} has no unwind tables", module.facts().path);

    // The index begins with four bytes of formats, and then the distance to .eh_frame.
    const Address indexAt = bias_ + index->address;
    const Address framesAt = indexAt + 4 + static_cast<Address>(memory.i32(indexAt + 4));
    const Address begin = std::min(indexAt, framesAt);
    const std::uint64_t skipped = begin - (bias_ + load->address);
    if (skipped >= load->fileSize)
      spi::corrupt("the unwind tables of {} lie outside it", module.facts().path);
    const std::uint64_t size = load->fileSize - skipped;
    if (size > spi::limits::kUnwindTablesSize) {
      spi::overLimit("the unwind tables of {} claim to take more than {} MiB", module.facts().path,
                     spi::limits::kUnwindTablesSize >> 20);
    }

    image_ = memory.bytes(begin, size);
    const std::vector<std::byte> headers =
        headersFor(memory.bytes(module.facts().base, sizeof(Elf64_Ehdr)), *index, indexAt - begin);
    image_.insert(image_.begin(), headers.begin(), headers.end());
    elf_version(EV_CURRENT);
    elf_.reset(elf_memory(reinterpret_cast<char*>(image_.data()), image_.size()));
    cfi_.reset(dwarf_getcfi_elf(elf_.get()));
  }

  Dwarf_Frame* rulesAt(Address pc) const {
    auto& known = rules_[pc];
    if (Dwarf_Frame* rules = nullptr;
        !known && dwarf_cfi_addrframe(cfi_.get(), pc - bias_, &rules) == 0)
      known.reset(rules);
    if (!known) spi::unavailable("no unwind table covers the native code at {:#x}", pc);
    return known.get();
  }

 private:
  Address bias_;
  std::vector<std::byte> image_;
  std::unique_ptr<Elf, decltype(&elf_end)> elf_{nullptr, elf_end};
  std::unique_ptr<Dwarf_CFI, decltype(&dwarf_cfi_end)> cfi_{nullptr, dwarf_cfi_end};
  mutable std::unordered_map<Address, std::unique_ptr<Dwarf_Frame, FreeDeleter>> rules_;
};

CfiUnwinder::CfiUnwinder(const spi::Architecture& architecture, const spi::Memory& memory,
                         const std::vector<std::unique_ptr<ElfModule>>& modules, bool mayGuess)
    : architecture_(architecture), memory_(memory), modules_(modules), mayGuess_(mayGuess) {}

CfiUnwinder::~CfiUnwinder() = default;

const CfiUnwinder::Tables& CfiUnwinder::tablesAt(Address pc) const {
  const ElfModule* module = moduleHolding(modules_, pc);
  if (module == nullptr) spi::unavailable("the code at {:#x} is in no module", pc);
  if (!tables_.contains(module))
    tables_.emplace(module,
                    spi::attempt([&] { return std::make_unique<Tables>(*module, memory_); }));
  return *spi::orThrow(tables_.at(module));
}

// Code that has only just been called, as through a bad pointer, has its return address on top.
std::optional<spi::MachineState> CfiUnwinder::guessCaller(const spi::MachineState& frame) const {
  const Address sp = frame.registers.at(architecture_.sp).value_or(0);
  const Address fp = frame.registers.at(architecture_.fp).value_or(0);
  spi::MachineState guess;
  const auto returnsFrom = [&](Address slot) {
    guess.registers.at(architecture_.pc) = memory_.tryWord(slot);
    guess.registers.at(architecture_.sp) = slot + spi::kWordSize;
    return architecture_.followsCall(memory_, memory_.tryWord(slot).value_or(0));
  };
  if (frame.interrupted && returnsFrom(sp)) {
    for (const std::size_t number : architecture_.calleeSaved) {
      guess.registers.at(number) = frame.registers.at(number);
    }
    guess.trust = FrameTrust::Scan;
    return guess;
  }
  constexpr Address kLargestFrame = 1 << 20;
  if (fp - sp > kLargestFrame || !returnsFrom(fp + spi::kWordSize)) return std::nullopt;
  guess.registers.at(architecture_.fp) = memory_.tryWord(fp);
  guess.trust = FrameTrust::FramePointer;
  return guess;
}

std::optional<spi::MachineState> CfiUnwinder::caller(const spi::MachineState& frame) const {
  // A call can be the last instruction of its function.
  const Address pc = frame.registers.at(architecture_.pc).value_or(0) - (frame.interrupted ? 0 : 1);
  const auto rules = spi::attempt([&] { return tablesAt(pc).rulesAt(pc); });
  if (!rules) {
    if (const auto guess = mayGuess_ ? guessCaller(frame) : std::nullopt) return guess;
    throw spi::Failure(rules.problem());
  }

  spi::MachineState result{.registers = {}, .trust = FrameTrust::Cfi};
  const int returnColumn = dwarf_frame_info(*rules, nullptr, nullptr, &result.interrupted);
  Dwarf_Op* operations = nullptr;
  std::size_t count = 0;
  if (dwarf_frame_cfa(*rules, &operations, &count) != 0 || count == 0) {
    spi::corrupt("the unwind table for {:#x} is broken", pc);
  }
  CfiEvaluator evaluator(memory_, frame.registers);
  evaluator.setFrameAddress({operations, count});

  const auto recover = [&](std::size_t number) -> std::optional<std::uint64_t> {
    std::array<Dwarf_Op, 3> storage{};
    const int status =
        dwarf_frame_register(*rules, static_cast<int>(number), storage.data(), &operations, &count);
    if (status != 0 || count == 0) return std::nullopt;
    return evaluator.registerValue({operations, count});
  };
  const auto returnAddress = recover(static_cast<std::size_t>(returnColumn));
  if (!returnAddress) return std::nullopt;

  for (const std::size_t number : architecture_.calleeSaved) {
    result.registers.at(number) = frame.registers.at(number);
  }
  for (const auto& slot : architecture_.statusRegisters) {
    if (!slot.dwarfNumber) continue;
    if (const auto value = recover(*slot.dwarfNumber))
      result.registers.at(*slot.dwarfNumber) = value;
  }
  result.registers.at(architecture_.pc) = returnAddress;
  if (!result.interrupted) {
    result.registers.at(architecture_.sp) = evaluator.frameAddress();
    if (evaluator.frameAddress() <= frame.registers.at(architecture_.sp)) {
      spi::corrupt("the native stack does not lead upwards from {:#x}", pc);
    }
  }
  return result;
}

}  // namespace jdump::readers
