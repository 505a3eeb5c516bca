#include "javalib/jdk/direct_blocks.h"

#include "javalib/jdk/strings.h"
#include "spi/limits.h"

namespace jdump::javalib {
namespace {

using Blocks = std::vector<spi::AddressRange>;

void addBlockOf(const std::optional<spi::Object>& action, Blocks& blocks) {
  const auto deallocator =
      action ? action->as("java.nio.DirectByteBuffer$Deallocator") : std::nullopt;
  if (!deallocator) return;
  const auto address = static_cast<Address>(deallocator->integer("address"));
  if (address != 0)
    blocks.push_back({address, address + static_cast<Address>(deallocator->integer("capacity"))});
}

void forEachLink(std::optional<spi::Object> link, const auto& visit) {
  for (std::size_t steps = 0; link; link = link->reference("next")) {
    if (++steps > spi::limits::kListLength) spi::corrupt("the list of buffers' cleaners loops");
    visit(*link);
  }
}

}  // namespace

std::vector<spi::AddressRange> directBlocksOf(const spi::Heap& heap) {
  Blocks blocks;
  for (const std::string_view type : {"sun.misc.Cleaner", "jdk.internal.ref.Cleaner"}) {
    forEachLink(spi::Object::inStatic(heap, type, "first"),
                [&](const spi::Object& each) { addBlockOf(each.reference("thunk"), blocks); });
  }
  // From JDK 26, each link has an array of cleaners.
  if (const auto list = spi::Object::inStatic(heap, "java.nio.BufferCleaner", "cleanerList")) {
    forEachLink(list->reference("head"), [&](const spi::Object& link) {
      for (const Address cleaner : link.required("arr").elements()) {
        addBlockOf(spi::Object(heap, cleaner).reference("action"), blocks);
      }
    });
  }
  return blocks;
}

bool isOutOfMemoryError(const spi::Class& type) {
  return type.name() == "java.lang.OutOfMemoryError";
}

bool isForDirectMemory(const spi::Object& error) {
  // It is all of the message up to JDK 12, and a part of it since.
  const auto message = stringField(error, "detailMessage");
  return message && message->find("irect buffer memory") != std::string::npos;
}

}  // namespace jdump::javalib
