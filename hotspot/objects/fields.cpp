#include "hotspot/objects/fields.h"

#include <bit>

#include "hotspot/code/compressed_stream.h"
#include "javalib/classfile/access_flags.h"

namespace jdump::hotspot {
namespace {

struct FieldInfo {
  std::uint32_t nameIndex = 0;
  std::uint32_t descriptorIndex = 0;
  std::uint32_t offset = 0;
  std::uint32_t accessFlags = 0;
  /// The VM added the field, and it is named by the VM's own symbols.
  bool isInjected = false;
};

/// Up to JDK 20: a fixed number of shorts for each field.
std::vector<FieldInfo> fromArray(const Vm& vm, Address klass) {
  const VmTables& tables = vm.tables;
  const Address data =
      tables.member("Array<u2>::_data").in(tables.member("InstanceKlass::_fields").read(klass));
  const std::uint64_t stride = tables.constant("FieldInfo::field_slots");
  const auto column = [&](std::string_view name) {
    return
        [&, slot = tables.constant(fmt::format("FieldInfo::{}_offset", name))](std::uint64_t row) {
          return std::uint32_t{vm.memory.u16(data + 2 * (row * stride + slot))};
        };
  };
  const auto name = column("name_index");
  const auto descriptor = column("signature_index");
  const auto low = column("low_packed");
  const auto high = column("high_packed");
  const auto access = column("access_flags");
  const std::uint64_t tagBits = tables.constant("FIELDINFO_TAG_SIZE") % 32;
  std::vector<FieldInfo> fields(
      static_cast<std::uint16_t>(tables.member("InstanceKlass::_java_fields_count").read(klass)));
  for (std::uint64_t i = 0; i < fields.size(); ++i) {
    fields[i] = {name(i), descriptor(i), (high(i) << 16 | low(i)) >> tagBits, access(i)};
  }
  return fields;
}

/// From JDK 21: compressed integers, some of them there only if a flag says so.
std::vector<FieldInfo> fromStream(const Vm& vm, Address array) {
  std::uint32_t optionals = 0;
  for (const std::string_view flag : {"initialized", "generic", "contended"}) {
    optionals |= 1U << vm.tables.constant(fmt::format("FieldInfo::FieldFlags::_ff_{}", flag)) % 32;
  }
  CompressedStream stream(vm.memory, vm.tables.member("Array<u1>::_data").in(array), true);
  const std::uint64_t declared = stream.unsignedInt();
  const std::uint64_t count = declared + stream.unsignedInt();
  if (count > UINT16_MAX) spi::corrupt("a class claims to have {} fields", count);
  std::vector<FieldInfo> fields;
  while (fields.size() < count) {
    fields.push_back({stream.unsignedInt(), stream.unsignedInt(), stream.unsignedInt(),
                      stream.unsignedInt(), fields.size() >= declared});
    for (int left = std::popcount(stream.unsignedInt() & optionals); left > 0; --left) {
      stream.unsignedInt();
    }
  }
  return fields;
}

}  // namespace

std::vector<spi::Field> readFields(const Vm& vm, const Symbols& symbols, Address klass) {
  const Address pool = vm.tables.member("InstanceKlass::_constants").read(klass);
  const auto stream = vm.tables.findMember("InstanceKlass::_fieldinfo_stream");
  std::vector<spi::Field> fields;
  for (const FieldInfo& info :
       stream ? fromStream(vm, stream->read(klass)) : fromArray(vm, klass)) {
    const auto text = [&](std::uint32_t index) {
      return info.isInjected ? symbols.builtIn(index) : symbols.inPool(pool, index);
    };
    fields.push_back({text(info.nameIndex), text(info.descriptorIndex),
                      javalib::AccessFlags{info.accessFlags}.isStatic(), info.offset});
  }
  return fields;
}

}  // namespace jdump::hotspot
