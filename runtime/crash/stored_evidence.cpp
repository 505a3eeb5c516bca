#include "runtime/crash/stored_evidence.h"

namespace jdump::spi {

static void codeParts(Record& record, FaultingInstruction& instruction) {
  record.choice(instruction.action, FaultingInstruction::Action::Trap);
  record(instruction.text, instruction.size, instruction.address, instruction.baseRegister,
         instruction.base, instruction.extension, instruction.divisor);
}
static void codeParts(Record& record, FaultPlace& place) {
  record.choice(place.kind, FaultPlace::Kind::Unmapped);
  record(place.address, place.path, place.offset, place.size, place.intended);
}
static void codeParts(Record& record, NativeHandle& handle) {
  record.choice(handle.state, NativeHandle::State::Unmapped);
  record(handle.className, handle.field, handle.value, handle.length, handle.closedBy,
         handle.hasFaultAddress);
}
static void codeParts(Record& record, DamagedBlock& block) {
  record.choice(block.kind, DamagedBlock::Kind::Freed);
  record(block.address, block.size, block.isText, block.usedIn);
}
// The other members come only from logs.
static void codeParts(Record& record, CrashEvidence& evidence) {
  record(evidence.instruction, evidence.place, evidence.handle, evidence.block, evidence.exception,
         evidence.ownerOfEnv);
}

}  // namespace jdump::spi

namespace jdump::runtime {
namespace {

constexpr std::uint64_t kEvidenceVersion = 1;

}  // namespace

spi::Section sectionOf(const CrashEvidence& evidence) {
  return spi::Section::of(evidence, kEvidenceVersion);
}

CrashEvidence evidenceIn(const spi::Section& section) {
  return section.as<CrashEvidence>(kEvidenceVersion);
}

}  // namespace jdump::runtime
