#include "javalib/native_handles.h"

#include "spi/limits.h"

namespace jdump::javalib {
namespace {

void forEachField(const spi::Object& object, const auto& visit) {
  for (const spi::Class* each = &object.view(); each != nullptr; each = each->superclass()) {
    for (const spi::Field& field : each->declaredFields()) {
      if (!field.isStatic) visit(field);
    }
  }
}

bool hasAnyWord(std::string name, std::initializer_list<std::string_view> words) {
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
  return std::ranges::any_of(words,
                             [&](auto word) { return name.find(word) != std::string::npos; });
}

std::optional<bool> flagIn(const spi::Object& object, const spi::Field& field) {
  if (field.type() == 'Z') return object.integer(field.name) != 0;
  const auto inner = field.isReference() ? object.reference(field.name) : std::nullopt;
  const auto atomic = inner ? inner->as("java.util.concurrent.atomic.AtomicBoolean") : std::nullopt;
  return atomic ? std::optional(atomic->integer("value") != 0) : std::nullopt;
}

std::string closingFlagOf(const spi::Object& object) {
  std::string found;
  forEachField(object, [&](const spi::Field& field) {
    const bool meansClosed =
        hasAnyWord(field.name, {"closed", "disposed", "freed", "released", "destroyed", "deleted"});
    const bool meansOpen = hasAnyWord(field.name, {"owning", "isopen", "isalive"}) ||
                           field.name == "open" || field.name == "valid";
    if ((meansClosed || meansOpen) && flagIn(object, field) == meansClosed)
      found = fmt::format("its field {} is {}", field.name, meansClosed);
  });
  return found;
}

// A slice has the buffer that it is of. A cleaner that has run is its own next.
bool wasCleaned(std::optional<spi::Object> buffer) {
  for (std::size_t depth = 0; buffer && buffer->has("att") && depth < spi::limits::kDepth;
       ++depth) {
    const auto cleaner = buffer->has("cleaner") ? buffer->reference("cleaner") : std::nullopt;
    if (cleaner && cleaner->has("thunk"))
      return cleaner->referenceAddress("next") == cleaner->address();
    if (cleaner && cleaner->has("index")) return cleaner->referenceAddress("node") == 0;
    buffer = buffer->reference("att");
  }
  return false;
}

NativeHandle handleOfBuffer(const spi::Object& buffer) {
  return {buffer.heap().classOf(buffer.address()).name(), "address",
          static_cast<Address>(buffer.integer("address")),
          static_cast<std::uint64_t>(buffer.integer("capacity")),
          wasCleaned(buffer) ? "its cleaner has run" : ""};
}

NativeHandle handleOfSegment(const spi::Object& segment) {
  const auto scope = segment.has("scope") ? segment.reference("scope") : std::nullopt;
  const bool isClosed = scope && scope->has("state") && scope->integer("state") < 0;
  return {segment.view().name(), "min", static_cast<Address>(segment.integer("min")),
          static_cast<std::uint64_t>(segment.integer("length")),
          isClosed ? "its arena is closed" : ""};
}

}  // namespace

std::vector<NativeHandle> nativeHandlesOf(const spi::Object& object) {
  if (object.as("java.nio.DirectByteBuffer")) return {handleOfBuffer(object)};
  if (object.as("jdk.internal.foreign.NativeMemorySegmentImpl")) return {handleOfSegment(object)};
  std::vector<NativeHandle> handles;
  if (object.as("java.lang.Thread")) return handles;
  forEachField(object, [&](const spi::Field& field) {
    if (field.type() != 'J') return;
    const auto value = static_cast<Address>(object.integer(field.name));
    const bool isNamed =
        hasAnyWord(field.name, {"handle", "ptr", "pointer", "peer", "address", "native"});
    if (value != 0 ? value >> 48 == 0 && value >= spi::kPageSize : isNamed)
      handles.push_back({object.view().name(), field.name, value, {}, closingFlagOf(object)});
  });
  return handles;
}

std::vector<Address> partsOf(const spi::Object& object) {
  std::vector<Address> parts;
  forEachField(object, [&](const spi::Field& field) {
    if (const Address part = field.isReference() ? object.referenceAddress(field.name) : 0)
      parts.push_back(part);
  });
  return parts;
}

}  // namespace jdump::javalib
