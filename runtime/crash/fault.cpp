#include "runtime/crash/fault.h"

#include <bit>

#include "runtime/crash/instructions.h"

namespace jdump::runtime {
namespace {

using PlaceKind = FaultPlace::Kind;
using Mappings = std::span<const spi::Mapping>;

constexpr Address kNullPage = 64 << 10;
constexpr Address kFourGigabytes = Address{1} << 32;

bool isPoison(Address pointer) {
  constexpr std::array<std::uint32_t, 7> kWords{0xdeadbeef, 0xbaadf00d, 0xfeeefeee, 0xbaadbabe,
                                                0xdeadc0de, 0xbadbadba, 0xdeaddead};
  const auto low = static_cast<std::uint32_t>(pointer);
  const auto high = static_cast<std::uint32_t>(pointer >> 32);
  if (std::ranges::count(kWords, low) != 0) return high == low || high == 0;
  return pointer == std::rotl(pointer, 8) && low > 0x7f7f7f7f && low != UINT32_MAX;
}

bool isText(Address pointer) {
  constexpr int kFewestCharacters = 7;
  int characters = 0;
  for (; pointer != 0; pointer >>= 8, ++characters) {
    if ((pointer & 0xff) < ' ' || (pointer & 0xff) > '~') return false;
  }
  return characters >= kFewestCharacters;
}

bool isWritable(Mappings mappings, Address address) {
  const spi::Mapping* mapping = mappingAt(mappings, address);
  return mapping != nullptr && mapping->isWritable;
}

/// The address with those low 32 bits, if some register has it or just one mapping does.
std::optional<Address> untruncated(Address pointer, Mappings mappings, const Crash& crash) {
  const auto low = static_cast<std::uint32_t>(pointer);
  const bool isExtended =
      pointer == low || pointer == static_cast<Address>(spi::signExtended(low, 32));
  if (!isExtended || low < kNullPage || low > UINT32_MAX - kNullPage || low % spi::kWordSize != 0)
    return std::nullopt;
  for (const Register& each : crash.registers) {
    if (each.value != pointer && static_cast<std::uint32_t>(each.value) == low &&
        each.value >= kFourGigabytes && each.value >> 48 == 0)
      return each.value;
  }
  // A large mapping would have any number by chance.
  constexpr std::uint64_t kLargestMapping = 64 << 20;
  for (const spi::Mapping& mapping : mappings) {
    const Address whole = (mapping.range.begin & ~Address{UINT32_MAX}) | low;
    if (whole >= kFourGigabytes && mapping.range.contains(whole) && mapping.isWritable &&
        mapping.range.size() <= kLargestMapping)
      return whole;
  }
  return std::nullopt;
}

/// Only the high bits count: an index that is out of bounds changes the low ones.
std::optional<Address> unflipped(Address pointer, Mappings mappings) {
  for (unsigned bit = 40; bit < 64; ++bit) {
    const Address other = pointer ^ Address { 1 } << bit;
    if (other >= kFourGigabytes && other % spi::kWordSize == 0 && isWritable(mappings, other))
      return other;
  }
  return std::nullopt;
}

FaultPlace placeIn(const spi::Mapping& mapping, PlaceKind kind, Address address) {
  return {kind, address, mapping.path, address - mapping.range.begin + mapping.fileOffset,
          mapping.range.size() + mapping.fileOffset};
}

std::optional<FaultPlace> placeAmong(Mappings mappings, Address address, const Crash& crash) {
  const spi::Mapping* mapping = mappingAt(mappings, address);
  if (mapping != nullptr && mapping->isReadable) {
    const bool isBusError = crash.signal == "SIGBUS" && !mapping->path.empty();
    return placeIn(*mapping,
                   isBusError            ? PlaceKind::InFile
                   : mapping->isWritable ? PlaceKind::Data
                                         : PlaceKind::ReadOnly,
                   address);
  }
  // The last byte that a loop could touch is at most a vector's width, or a few, before.
  constexpr Address kStride = 256;
  const Address page = address & ~(spi::kPageSize - 1);
  if (const spi::Mapping* before = mappingAt(mappings, page - 1);
      before != nullptr && before->isReadable && address - page < kStride)
    return FaultPlace{PlaceKind::PastEnd, address, before->path, address - page,
                      before->range.size()};
  return mapping != nullptr ? std::optional(placeIn(*mapping, PlaceKind::Reserved, address))
                            : std::nullopt;
}

FaultPlace placeOf(Address address, Address pointer, Mappings mappings, const Crash& crash) {
  if (address < kNullPage || (pointer == 0 && address < 16 * kNullPage) ||
      address + kNullPage / 16 < address)
    return {PlaceKind::Null, address};
  if (const auto place = placeAmong(mappings, address, crash)) return *place;
  // Only a page of a file gives that signal.
  if (mappings.empty() && (crash.code == "BUS_ADRERR" || crash.signal == "EXCEPTION_IN_PAGE_ERROR"))
    return {PlaceKind::InFile, address};
  if (isPoison(pointer)) return {PlaceKind::Poison, address};
  if (isText(pointer)) return {PlaceKind::Text, address};
  if (const auto whole = untruncated(pointer, mappings, crash))
    return {.kind = PlaceKind::Truncated, .address = address, .intended = *whole};
  if (const auto other = unflipped(pointer, mappings))
    return {.kind = PlaceKind::BitFlip, .address = address, .intended = *other};
  if (mappings.empty()) return {PlaceKind::Unknown, address};
  constexpr Address kHeaderOfBlock = 16;
  const bool wasBlock = pointer % spi::kPageSize == kHeaderOfBlock && pointer >> 40 != 0 &&
                        pointer >> 48 == 0 && mappingAt(mappings, pointer) == nullptr;
  return {wasBlock ? PlaceKind::FreedBlock : PlaceKind::Unmapped, address};
}

}  // namespace

const spi::Mapping* mappingAt(Mappings mappings, Address address) {
  const auto found = std::ranges::upper_bound(
      mappings, address, {}, [](const spi::Mapping& each) { return each.range.end; });
  return found != mappings.end() && found->range.contains(address) ? &*found : nullptr;
}

void examineFault(std::string_view architecture, std::span<const std::byte> code, Mappings mappings,
                  Crash& crash) {
  if (crash.cause != Crash::Cause::Fault) return;
  const std::string signal = crash.signal.value_or("");
  const bool isAboutMemory = signal == "SIGSEGV" || signal == "SIGBUS" ||
                             signal == "EXCEPTION_ACCESS_VIOLATION" ||
                             signal == "EXCEPTION_IN_PAGE_ERROR";
  std::optional<FaultingInstruction>& instruction = crash.evidence.instruction;
  const bool isFetch = isAboutMemory && crash.faultAddress && crash.faultAddress == crash.pc;
  if (!isFetch && architecture.starts_with("x86"))
    instruction = decodeX86(code, crash, architecture == "x86_64");
  if (!isFetch && architecture == "aarch64") instruction = decodeAarch64(code, crash);
  // For an address that no processor could have, Linux gives none and Windows gives -1.
  std::optional<Address> address = crash.faultAddress;
  if (address.value_or(UINT64_MAX) == UINT64_MAX)
    address = instruction ? instruction->address : std::nullopt;
  if (!isAboutMemory || !address) return;
  // The base may be an index, and the index the pointer.
  const auto base = instruction ? instruction->base : std::nullopt;
  const bool isNearBase = base && *address - *base + 16 * kNullPage < 32 * kNullPage;
  crash.evidence.place = placeOf(*address, isNearBase ? *base : *address, mappings, crash);
}

}  // namespace jdump::runtime
