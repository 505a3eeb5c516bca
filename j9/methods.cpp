#include "j9/methods.h"

#include <algorithm>

namespace jdump::j9 {

JavaLocation Method::at(std::optional<std::int64_t> bci) const {
  // The VM has two bytecodes in the place of the JVM's invokeinterface, and frames name the second.
  constexpr char kInvokeInterface = '\xb9';
  JavaLocation location{JavaMethod(record), std::nullopt, std::nullopt};
  if (record.isNative || !bci) return location;
  if (*bci < 0 || *bci >= std::ssize(code))
    spi::corrupt("{}.{} has no bytecode {}", holder->name(), record.name, *bci);
  location.bci = static_cast<std::int32_t>(
      *bci - (code[static_cast<std::size_t>(*bci)] == kInvokeInterface ? 2 : 0));
  const auto after =
      std::find_if(lines.begin(), lines.end(), [&](LineStart start) { return start.bci > *bci; });
  if (after != lines.begin()) location.line = std::prev(after)->line;
  return location;
}

Method Methods::decode(Address address) const {
  constexpr std::uint64_t kStatic = 0x8;
  constexpr std::uint64_t kSynchronized = 0x20;
  constexpr std::uint64_t kNative = 0x100;
  constexpr Address kPoolTags = 0xf;
  const Ddr& ddr = vm_.ddr;
  const Address pool = ddr.member("J9Method::constantPool").read(address) & ~kPoolTags;
  const Class& holder = classes_.at(ddr.member("J9ConstantPool::ramClass").read(pool));
  const Address bytecodes = ddr.member("J9Method::bytecodes").read(address);
  const Address rom = bytecodes - ddr.size("J9ROMMethod");
  const auto field = [&](std::string_view name) {
    return ddr.member(fmt::format("J9ROMMethod::{}", name)).read(rom);
  };
  const std::uint64_t modifiers = field("modifiers");
  const auto has = [&](std::string_view flag) { return (modifiers & ddr.constant(flag)) != 0; };
  // Such a method keeps its receiver, or the object that it has locked, in one more word.
  const bool keepsObject = (modifiers & kSynchronized) != 0 ||
                           (has("J9AccMethodObjectConstructor") && !has("J9AccEmptyMethod"));
  Method method{.record = {.id = address,
                           .declaringClass = &holder.record(),
                           .name = vm_.textAt(rom),
                           .descriptor = vm_.textAt(rom + 4),
                           .sourceFile = sourceFile(classes_.romOf(holder)),
                           .isNative = (modifiers & kNative) != 0,
                           .isHidden = classes_.isHidden(classes_.romOf(holder)) ||
                                       has("J9AccMethodFrameIteratorSkip")},
                .holder = &holder,
                .isStatic = (modifiers & kStatic) != 0,
                .isSynchronized = (modifiers & kSynchronized) != 0,
                .localWords = static_cast<std::int64_t>(field("argCount") + field("tempCount")) +
                              (keepsObject ? 1 : 0),
                .argumentWords = static_cast<std::int64_t>(field("argCount")),
                .bytecodes = bytecodes,
                .code = vm_.memory.text(
                    bytecodes, field("bytecodeSizeLow") | field("bytecodeSizeHigh") << 16)};
  readTail(method, modifiers);
  return method;
}

// After the bytecodes come the parts that the modifiers announce, in a fixed order.
void Methods::readTail(Method& method, std::uint64_t modifiers) const {
  const spi::Memory& memory = vm_.memory;
  const auto isSet = [&](std::uint64_t bits, std::string_view flag) {
    return (bits & vm_.ddr.constant(flag)) != 0;
  };
  Address next = method.bytecodes + spi::alignUp(method.code.size(), 4);
  const auto take = [&](Address size) { return std::exchange(next, next + size); };
  const std::uint32_t extended =
      isSet(modifiers, "J9AccMethodHasExtendedModifiers") ? memory.u32(take(4)) : 0;
  if (isSet(modifiers, "J9AccMethodHasGenericSignature")) take(4);
  if (isSet(modifiers, "J9AccMethodHasExceptionInfo")) {
    const Address counts = take(4);
    for (std::uint16_t left = memory.u16(counts); left > 0; --left) {
      const Address handler = take(16);
      method.handlers.push_back({{memory.u32(handler), memory.u32(handler + 4)},
                                 memory.u32(handler + 8),
                                 memory.u32(handler + 12) == 0});
    }
    take(4 * Address{memory.u16(counts + 2)});
  }
  if (!isSet(modifiers, "J9AccMethodHasDebugInfo")) return;
  for (const bool hasAnnotations : {isSet(modifiers, "J9AccMethodHasMethodAnnotations"),
                                    isSet(modifiers, "J9AccMethodHasParameterAnnotations"),
                                    isSet(modifiers, "J9AccMethodHasDefaultAnnotation"),
                                    isSet(extended, "CFR_METHOD_EXT_HAS_METHOD_TYPE_ANNOTATIONS"),
                                    isSet(extended, "CFR_METHOD_EXT_HAS_CODE_TYPE_ANNOTATIONS")}) {
    if (hasAnnotations) take(4 + spi::alignUp(memory.u32(next), 4));
  }
  // A shared classes cache keeps debug information apart.
  method.debugInfo = memory.u32(next) % 2 != 0 ? next : vm_.followRelative(next);
  method.lines = spi::ifReadable([&] {
                   return readLines(memory, method.debugInfo);
                 }).value_or(std::vector<LineStart>());
}

std::optional<std::string> Methods::sourceFile(Address romClass) const {
  // It is the first of a class's optional parts.
  if (vm_.ddr.member("J9ROMClass::optionalFlags").read(romClass) % 2 == 0) return std::nullopt;
  const Address parts = vm_.followRelative(vm_.ddr.member("J9ROMClass::optionalInfo").in(romClass));
  return spi::ifReadable([&] { return vm_.textAt(parts); });
}

}  // namespace jdump::j9
