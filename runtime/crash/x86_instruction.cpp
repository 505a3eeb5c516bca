#include <Zydis/Zydis.h>

#include <array>

#include "runtime/crash/instructions.h"
#include "runtime/text/pattern.h"
#include "spi/memory.h"

namespace jdump::runtime {
namespace {

using FaultAction = FaultingInstruction::Action;

class X86Decoder {
 public:
  X86Decoder(const Crash& crash, bool is64Bit)
      : crash_(crash), mode_(is64Bit ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32) {}

  std::optional<FaultingInstruction> decode(std::span<const std::byte> code) {
    if (!ZYAN_SUCCESS(ZydisDisassembleIntel(mode_, crash_.pc.value_or(0), code.data(), code.size(),
                                            &decoded_)))
      return std::nullopt;
    FaultingInstruction found{.text = std::data(decoded_.text), .extension = extension()};
    // Of the two operands of a copy, the one with the address of the fault counts.
    for (const ZydisDecodedOperand& operand :
         std::span(decoded_.operands).first(decoded_.info.operand_count)) {
      const bool isAccess =
          operand.type == ZYDIS_OPERAND_TYPE_MEMORY && operand.mem.type != ZYDIS_MEMOP_TYPE_AGEN;
      if (isAccess && (found.size == 0 || isAtFault(operand))) describeAccess(operand, found);
    }
    const ZydisMnemonic name = decoded_.info.mnemonic;
    if (name == ZYDIS_MNEMONIC_UD2 || name == ZYDIS_MNEMONIC_UD1 || name == ZYDIS_MNEMONIC_INT3 ||
        name == ZYDIS_MNEMONIC_HLT)
      found.action = FaultAction::Trap;
    if (name != ZYDIS_MNEMONIC_DIV && name != ZYDIS_MNEMONIC_IDIV) return found;
    found.action = FaultAction::Divide;
    const ZydisDecodedOperand& divisor = decoded_.operands[0];
    if (const auto value =
            divisor.type == ZYDIS_OPERAND_TYPE_REGISTER ? valueOf(divisor.reg.value) : std::nullopt)
      found.divisor = spi::signExtended(*value, divisor.size);
    return found;
  }

 private:
  std::string extension() const {
    switch (decoded_.info.meta.isa_ext) {
      case ZYDIS_ISA_EXT_BASE:
      case ZYDIS_ISA_EXT_LONGMODE:
      case ZYDIS_ISA_EXT_X87:
      case ZYDIS_ISA_EXT_MMX:
      case ZYDIS_ISA_EXT_SSE:
      case ZYDIS_ISA_EXT_SSE2: return "";
      default: break;
    }
    std::string name = ZydisISASetGetString(decoded_.info.meta.isa_set);
    RE2::Replace(&name, Pattern("_(128N?|256|512|SCALAR|KOP)$"), "");
    return name;
  }

  std::string nameOf(ZydisRegister name) const {
    const ZydisRegister whole = ZydisRegisterGetLargestEnclosing(mode_, name);
    return ZydisRegisterGetString(whole != ZYDIS_REGISTER_NONE ? whole : name);
  }

  std::optional<std::uint64_t> valueOf(ZydisRegister name) const {
    if (name == ZYDIS_REGISTER_NONE) return 0;
    if (name == ZYDIS_REGISTER_RIP) return crash_.pc.value_or(0) + decoded_.info.length;
    return registerNamed(crash_, nameOf(name));
  }

  std::optional<Address> addressOf(const ZydisDecodedOperand& operand) const {
    const auto base = valueOf(operand.mem.base);
    const auto index = valueOf(operand.mem.index);
    if (!base || !index || operand.mem.segment == ZYDIS_REGISTER_FS ||
        operand.mem.segment == ZYDIS_REGISTER_GS)
      return std::nullopt;
    const Address sum =
        *base + *index * operand.mem.scale + static_cast<Address>(operand.mem.disp.value);
    return decoded_.info.address_width == 64 ? sum : sum & UINT32_MAX;
  }

  // A push writes below the stack pointer.
  bool isAtFault(const ZydisDecodedOperand& operand) const {
    const auto address = addressOf(operand);
    return address && crash_.faultAddress &&
           *crash_.faultAddress - *address + spi::kWordSize < operand.size / 8U + spi::kWordSize;
  }

  void describeAccess(const ZydisDecodedOperand& operand, FaultingInstruction& found) const {
    const ZydisInstructionCategory category = decoded_.info.meta.category;
    const bool isJump = category == ZYDIS_CATEGORY_CALL || category == ZYDIS_CATEGORY_UNCOND_BR;
    found.action = (operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0 ? FaultAction::Write
                   : isJump                                                 ? FaultAction::Jump
                                                                            : FaultAction::Read;
    found.size = operand.size / 8U;
    found.address = addressOf(operand);
    const bool hasBase =
        operand.mem.base != ZYDIS_REGISTER_NONE && operand.mem.base != ZYDIS_REGISTER_RIP;
    found.baseRegister = hasBase ? nameOf(operand.mem.base) : "";
    found.base = hasBase ? valueOf(operand.mem.base) : std::nullopt;
  }

  const Crash& crash_;
  ZydisMachineMode mode_;
  ZydisDisassembledInstruction decoded_{};
};

}  // namespace

std::optional<FaultingInstruction> decodeX86(std::span<const std::byte> code, const Crash& crash,
                                             bool is64Bit) {
  return X86Decoder(crash, is64Bit).decode(code);
}

}  // namespace jdump::runtime
