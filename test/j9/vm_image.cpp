#include "test/j9/vm_image.h"

#include <algorithm>
#include <sstream>

namespace jdump::test {
namespace {

constexpr Address kImageBase = 0x10000;
constexpr std::uint64_t kHasDebugInfo = 0x40000;

/// A field is a word, unless it ends in "@" for a self-relative pointer of four bytes.
const std::map<std::string, std::string>& imageTypes() {
  static const std::map<std::string, std::string> kTypes{
      {"J9JavaVM",
       "monitorTables jitConfig callInReturnPC monitorTableCount extendedRuntimeFlags2 "
       "compressedPointersShift contiguousIndexableHeaderSize"},
      {"J9VMThread",
       "literals pc stackObject sp j2iFrame arg0EA decompilationStack entryLocalStorage"},
      {"J9JavaStack", "size end"},
      {"J9VMEntryLocalStorage", "oldEntryLocalStorage i2jState a0 literals pc"},
      {"J9SFJ2IFrame",
       "returnSP a0 literals pc previousJ2iFrame flags exitPoint returnAddress taggedReturnSP"},
      {"J9MonitorEnterRecord", "next object dropEnterCount arg0EA"},
      {"J9JITDecompilationInfo", "pc next pcAddress"},
      {"J9Class", "lockOffset romClass classObject eyecatcher superclasses classDepthAndFlags"},
      {"J9ROMClass", "extraModifiers romSize optionalFlags className@ optionalInfo@"},
      {"J9ConstantPool", "unused ramClass"},
      {"J9Method", "constantPool bytecodes"},
      {"J9ROMMethod",
       "name@ signature@ tempCount modifiers bytecodeSizeHigh argCount bytecodeSizeLow"},
      {"J9JITConfig", "i2jReturnTable translationArtifacts"},
      {"J9AVLTree", "unused rootNode"},
      {"J9JITHashTable", "left right end buckets start"},
      {"J9JITExceptionTable",
       "flags endPC startPC inlinedCalls endWarmPC startColdPC ramMethod totalFrameSize "
       "gcStackAtlas"},
      {"J9JITStackAtlas",
       "numberOfMaps internalPointerMap localBaseOffset numberOfMapBytes parmBaseOffset "
       "numberOfParmSlots"},
      {"J9ObjectMonitor", "monitor alternateLockword next"},
      {"J9ThreadAbstractMonitor", "userData owner"},
      {"J9HashTable", "listNodeSize nodes tableSize"},
  };
  return kTypes;
}

const VmImage::Values& imageConstants() {
  static const VmImage::Values kConstants{{"J9_EXTENDED_RUNTIME2_COMPRESS_OBJECT_REFERENCES", 0x40},
                                          {"J9AccClassDepthMask", 0xffff},
                                          {"J9AccClassAnonClass", 0x800},
                                          {"J9AccMethodObjectConstructor", 0x400000},
                                          {"J9AccEmptyMethod", 0x4000},
                                          {"J9AccMethodFrameIteratorSkip", 0x80000},
                                          {"J9AccMethodHasExtendedModifiers", 0x4000000},
                                          {"J9AccMethodHasGenericSignature", 0x2000000},
                                          {"J9AccMethodHasExceptionInfo", 0x20000},
                                          {"J9AccMethodHasDebugInfo", kHasDebugInfo},
                                          {"J9AccMethodHasMethodAnnotations", 0x20000000},
                                          {"J9AccMethodHasParameterAnnotations", 0x40000000},
                                          {"J9AccMethodHasDefaultAnnotation", 0x80000000},
                                          {"CFR_METHOD_EXT_HAS_METHOD_TYPE_ANNOTATIONS", 1},
                                          {"CFR_METHOD_EXT_HAS_CODE_TYPE_ANNOTATIONS", 2}};
  return kConstants;
}

std::uint32_t widthOf(const BlobBuilder::Field& field) { return field.type == "UDATA" ? 8 : 4; }

std::uint32_t sizeOf(const std::vector<BlobBuilder::Field>& fields) {
  return fields.empty() ? 0 : fields.back().offset + widthOf(fields.back());
}

}  // namespace

std::string littleEndian(std::uint64_t value, std::size_t size) {
  std::string bytes;
  for (; bytes.size() < size; value >>= 8) {
    bytes += static_cast<char>(value);
  }
  return bytes;
}

std::string BlobBuilder::intern(const std::string& text) {
  std::string index = littleEndian(strings_.size(), 4);
  strings_ += littleEndian(text.size(), 2) + text + std::string(text.size() % 2, '\0');
  return index;
}

BlobBuilder& BlobBuilder::structure(const std::string& name, std::uint32_t size,
                                    const std::vector<Field>& fields,
                                    const std::map<std::string, std::uint64_t>& constants,
                                    const std::string& superclass) {
  ++count_;
  structures_ += intern(name);
  structures_ += superclass.empty() ? littleEndian(UINT32_MAX, 4) : intern(superclass);
  for (const std::size_t number : {std::size_t{size}, fields.size(), constants.size()}) {
    structures_ += littleEndian(number, 4);
  }
  for (const Field& field : fields) {
    structures_ += intern(field.name);
    structures_ += intern(field.type) + littleEndian(field.offset, 4);
  }
  for (const auto& [constant, value] : constants) {
    structures_ += intern(constant) + littleEndian(value, 8);
  }
  return *this;
}

std::string BlobBuilder::bytes() const {
  return littleEndian(1, 4) + littleEndian(0x010801, 4) + littleEndian(structures_.size(), 4) +
         littleEndian(strings_.size(), 4) + littleEndian(count_, 4) + structures_ + strings_;
}

VmImage::VmImage() {
  for (const auto& [type, names] : imageTypes()) {
    std::istringstream list(names);
    auto& fields = types_[type];
    for (std::string name; list >> name;) {
      fields.push_back({name.substr(0, name.find('@')),
                        name.ends_with('@') ? "J9SRP(struct J9UTF8)" : "UDATA", sizeOf(fields)});
    }
    blob_.structure(type, sizeOf(fields), fields);
  }
  blob_.structure("J9Consts", 0, {}, imageConstants());
  vmAddress_ = make("J9JavaVM", {{"extendedRuntimeFlags2", 0x40}});
}

// Classes and threads have to be aligned to 256 bytes.
Address VmImage::put(const std::string& bytes) {
  bytes_.resize((bytes_.size() + 256) / 256 * 256);
  bytes_ += bytes;
  return kImageBase + bytes_.size() - bytes.size();
}

void VmImage::writeBytes(Address at, const std::string& bytes) {
  bytes_.replace(at - kImageBase, bytes.size(), bytes);
}

void VmImage::write(Address at, const std::vector<std::uint64_t>& values) {
  for (const std::uint64_t value : values) {
    writeBytes(std::exchange(at, at + 8), littleEndian(value, 8));
  }
}

Address VmImage::words(const std::vector<std::uint64_t>& values) {
  const Address at = put(std::string(8 * values.size(), '\0'));
  write(at, values);
  return at;
}

Address VmImage::make(const std::string& type, const Values& values) {
  const Address at = put(std::string(sizeOf(types_.at(type)), '\0'));
  set(at, type, values);
  return at;
}

void VmImage::set(Address at, const std::string& type, const Values& values) {
  const auto& fields = types_.at(type);
  for (const auto& [name, value] : values) {
    const BlobBuilder::Field& field = fields.at(static_cast<std::size_t>(
        std::ranges::find(fields, name, &BlobBuilder::Field::name) - fields.begin()));
    const Address place = at + field.offset;
    writeBytes(place, littleEndian(widthOf(field) == 8 ? value : value - place, widthOf(field)));
  }
}

Address VmImage::text(const std::string& content) {
  return put(littleEndian(content.size(), 2) + content);
}

Address VmImage::javaClass(const std::string& name, std::int64_t lockOffset) {
  const Address rom = make("J9ROMClass", {{"className", text(name)}});
  const Address type = make("J9Class", {{"eyecatcher", 0x99669966},
                                        {"romClass", rom},
                                        {"lockOffset", static_cast<std::uint64_t>(lockOffset)}});
  romClasses_[type] = rom;
  return type;
}

Address VmImage::object(Address type, std::uint32_t lockWord) {
  return put(littleEndian(type | 0x8, 4) + littleEndian(lockWord, 4));
}

Address VmImage::method(Address type, const std::string& name, MethodShape shape) {
  constexpr std::size_t kCodeSize = 40;
  // Its size, which is odd where it follows the method. Then four lines in five bytes: one long
  // step to the first, and then 10 bytecodes and 1 line each.
  const std::string debugInfo = littleEndian(20 + 1, 4) + littleEndian(5 << 16 | 4 << 1, 4) +
                                littleEndian(0, 4) + "\x80" + littleEndian(kFirstLine, 1) +
                                std::string(3, 10 << 2 | 1);
  const std::uint32_t header = sizeOf(types_.at("J9ROMMethod"));
  const Address rom = put(std::string(header + kCodeSize, '\0') + debugInfo);
  set(rom, "J9ROMMethod",
      {{"name", text(name)},
       {"signature", text("()V")},
       {"modifiers", shape.modifiers | kHasDebugInfo},
       {"argCount", shape.arguments},
       {"tempCount", shape.temporaries},
       {"bytecodeSizeLow", kCodeSize}});
  if (!shape.isOutsideItsClass)
    set(romClasses_.at(type), "J9ROMClass",
        {{"romSize", kImageBase + bytes_.size() - romClasses_.at(type)}});
  const Address method =
      make("J9Method", {{"bytecodes", rom + header},
                        {"constantPool", make("J9ConstantPool", {{"ramClass", type}}) | 1}});
  bytecodes_[method] = rom + header;
  return method;
}

const j9::Vm& VmImage::vm() {
  if (!vm_) {
    memory_ = std::make_unique<BytesMemory>(kImageBase, bytes_);
    memory_->leftOut = leftOut_;
    vm_ = std::make_unique<j9::Vm>(*memory_, gaps_, j9::x8664FrameLayout(), blob_.bytes(),
                                   vmAddress_);
  }
  return *vm_;
}

const j9::ObjectHeap& VmImage::heap() {
  if (!heap_) heap_ = std::make_unique<j9::ObjectHeap>(vm());
  return *heap_;
}

}  // namespace jdump::test
