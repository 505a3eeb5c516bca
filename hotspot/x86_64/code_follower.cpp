// Tracks just enough of what instructions do to know the stack's shape: moves, pushes and
// address arithmetic. Whatever else is written becomes unknown. Nothing is executed.
#include "hotspot/x86_64/code_follower.h"

#include <Zydis/Zydis.h>

#include <map>
#include <unordered_set>

#include "spi/x86_64_registers.h"

namespace jdump::hotspot::x86_64 {
namespace {

using namespace spi::x86_64;
using Value = std::optional<std::uint64_t>;
using Operand = ZydisDecodedOperand;

struct Instruction {
  ZydisDecodedInstruction info;
  std::array<Operand, ZYDIS_MAX_OPERAND_COUNT> operands;
};

std::optional<Instruction> decode(const spi::Memory& memory, Address pc) {
  std::array<std::byte, ZYDIS_MAX_INSTRUCTION_LENGTH> bytes{};
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  Instruction decoded{};
  if (memory.tryRead(pc, bytes) ||
      !ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes.data(), bytes.size(), &decoded.info,
                                           decoded.operands.data()))) {
    return std::nullopt;
  }
  return decoded;
}

std::optional<std::size_t> dwarfNumber(ZydisRegister name) {
  static constexpr std::array<std::size_t, 16> kByEncoding{Rax, Rcx, Rdx, Rbx, Rsp, Rbp, Rsi, Rdi,
                                                           R8,  R9,  R10, R11, R12, R13, R14, R15};
  if (name == ZYDIS_REGISTER_RIP) return Rip;
  const ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
  if (whole < ZYDIS_REGISTER_RAX || whole > ZYDIS_REGISTER_R15) return std::nullopt;
  return kByEncoding.at(static_cast<std::size_t>(whole - ZYDIS_REGISTER_RAX));
}

Value combine(Value a, Value b, const auto& operation) {
  return a && b ? Value(operation(*a, *b)) : std::nullopt;
}

class SimulatedCpu {
 public:
  SimulatedCpu(const spi::Memory& memory, const spi::Registers& registers)
      : memory_(&memory), registers_(registers) {}

  Value& operator[](std::size_t number) { return registers_.at(number); }

  CodeExit exit(CodeExit::Kind kind) const {
    return {kind, registers_, [this](Address address) { return load(address); }};
  }

  Value get(const Operand& operand) const {
    if (operand.type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
      const Value origin = operand.imm.is_relative != 0 ? registers_[Rip] : 0;
      return combine(origin, operand.imm.value.u, std::plus());
    }
    if (operand.size != 64) return std::nullopt;
    return operand.type == ZYDIS_OPERAND_TYPE_REGISTER ? get(operand.reg.value)
                                                       : load(addressOf(operand));
  }

  Value pop() {
    const Value top = load(registers_[Rsp]);
    registers_[Rsp] = combine(registers_[Rsp], kWordSize, std::plus());
    return top;
  }

  void push(Value value) {
    registers_[Rsp] = combine(registers_[Rsp], kWordSize, std::minus());
    store(registers_[Rsp], value);
  }

  void forgetCallerSaved() {
    for (const std::size_t number : {Rax, Rcx, Rdx, Rsi, Rdi, R8, R9, R10, R11}) {
      registers_.at(number).reset();
    }
  }

  void apply(const Instruction& instruction) {
    const Operand& first = instruction.operands[0];
    const Operand& second = instruction.operands[1];
    switch (instruction.info.mnemonic) {
      case ZYDIS_MNEMONIC_MOV: return set(first, get(second));
      case ZYDIS_MNEMONIC_LEA: return set(first, addressOf(second));
      case ZYDIS_MNEMONIC_ADD: return set(first, combine(get(first), get(second), std::plus()));
      case ZYDIS_MNEMONIC_SUB: return set(first, combine(get(first), get(second), std::minus()));
      case ZYDIS_MNEMONIC_AND: return set(first, combine(get(first), get(second), std::bit_and()));
      case ZYDIS_MNEMONIC_PUSH: return push(get(first));
      case ZYDIS_MNEMONIC_POP: return set(first, pop());
      case ZYDIS_MNEMONIC_PUSHFQ: return push(std::nullopt);
      case ZYDIS_MNEMONIC_POPFQ: pop(); return;
      case ZYDIS_MNEMONIC_LEAVE:
        registers_[Rsp] = registers_[Rbp];
        registers_[Rbp] = pop();
        return;
      default: return forgetResults(instruction);
    }
  }

 private:
  Value get(ZydisRegister name) const {
    if (name == ZYDIS_REGISTER_NONE) return 0;
    const auto number = dwarfNumber(name);
    return number ? registers_.at(*number) : std::nullopt;
  }

  Value addressOf(const Operand& operand) const {
    const Value scaled = combine(get(operand.mem.index), operand.mem.scale, std::multiplies());
    return combine(combine(get(operand.mem.base), scaled, std::plus()),
                   static_cast<std::uint64_t>(operand.mem.disp.value), std::plus());
  }

  Value load(Value address) const {
    if (!address) return std::nullopt;
    const auto stored = stores_.find(*address);
    return stored != stores_.end() ? stored->second : memory_->tryWord(*address);
  }

  void store(Value address, Value value) {
    if (address) stores_[*address] = value;
  }

  void set(const Operand& operand, Value value) {
    if (operand.type == ZYDIS_OPERAND_TYPE_MEMORY) {
      // No pointer is narrower than a word. Memory barriers add 0 to the top of the stack.
      if (operand.size == 64) store(addressOf(operand), value);
    } else if (operand.type == ZYDIS_OPERAND_TYPE_REGISTER) {
      const auto number = dwarfNumber(operand.reg.value);
      if (number) registers_.at(*number) = operand.size == 64 ? value : std::nullopt;
    }
  }

  void forgetResults(const Instruction& instruction) {
    for (const Operand& operand :
         std::span(instruction.operands).first(instruction.info.operand_count)) {
      if ((operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0) set(operand, std::nullopt);
    }
  }

  const spi::Memory* memory_;
  spi::Registers registers_;
  std::map<Address, Value> stores_;
};

class CodeFollower {
 public:
  CodeFollower(const spi::Memory& memory, spi::AddressRange code,
               const std::function<bool(const CodeExit&)>& visit)
      : memory_(memory), code_(code), visit_(visit) {}

  bool run(const spi::Registers& registers) {
    constexpr std::size_t kMaxInstructions = 20'000;
    paths_.emplace_back(memory_, registers);
    while (!paths_.empty() && !done_ && seen_.size() < kMaxInstructions) {
      SimulatedCpu machine = std::move(paths_.back());
      paths_.pop_back();
      while (step(machine) && !done_) {
      }
    }
    return done_;
  }

 private:
  /// Says whether this path goes on.
  bool step(SimulatedCpu& machine) {
    const Address pc = machine[Rip].value_or(0);
    if (!code_.contains(pc)) {
      done_ = visit_(machine.exit(CodeExit::Kind::Jump));
      return false;
    }
    const auto instruction = seen_.insert(pc).second ? decode(memory_, pc) : std::nullopt;
    if (!instruction) return false;
    machine[Rip] = pc + instruction->info.length;
    const Operand& target = instruction->operands[0];
    switch (instruction->info.meta.category) {
      case ZYDIS_CATEGORY_RET:
        machine[Rip] = machine.pop();
        done_ = visit_(machine.exit(CodeExit::Kind::Return));
        return false;
      case ZYDIS_CATEGORY_CALL: return call(machine, target);
      case ZYDIS_CATEGORY_COND_BR:
        paths_.push_back(machine);
        paths_.back()[Rip] = machine.get(target);
        return true;
      case ZYDIS_CATEGORY_UNCOND_BR:
        // A jump through a table could go anywhere, since the branches taken so far are guesses.
        machine[Rip] =
            target.type == ZYDIS_OPERAND_TYPE_MEMORY ? std::nullopt : machine.get(target);
        if (target.type == ZYDIS_OPERAND_TYPE_IMMEDIATE) return true;
        done_ = visit_(machine.exit(CodeExit::Kind::Jump));
        return false;
      default: machine.apply(*instruction); return !isTrap(instruction->info.mnemonic);
    }
  }

  bool call(SimulatedCpu& machine, const Operand& target) {
    // A call of the next instruction only pushes the pc.
    if (target.type == ZYDIS_OPERAND_TYPE_IMMEDIATE && machine.get(target) == machine[Rip]) {
      machine.push(machine[Rip]);
      return true;
    }
    done_ = visit_(machine.exit(CodeExit::Kind::Call));
    machine.forgetCallerSaved();
    return true;
  }

  static bool isTrap(ZydisMnemonic mnemonic) {
    return mnemonic == ZYDIS_MNEMONIC_HLT || mnemonic == ZYDIS_MNEMONIC_INT3 ||
           mnemonic == ZYDIS_MNEMONIC_UD2;
  }

  const spi::Memory& memory_;
  spi::AddressRange code_;
  const std::function<bool(const CodeExit&)>& visit_;
  std::vector<SimulatedCpu> paths_;
  std::unordered_set<Address> seen_;
  bool done_ = false;
};

}  // namespace

bool followCode(const spi::Memory& memory, const spi::Registers& registers, spi::AddressRange code,
                const std::function<bool(const CodeExit&)>& visit) {
  return CodeFollower(memory, code, visit).run(registers);
}

}  // namespace jdump::hotspot::x86_64
