#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "spi/objects.h"

// The contents of the JDK's collections, in no particular order.
namespace jdump::javalib {

/// The nodes of a linked list: `first`, and all that follow it through the field `next`.
std::vector<spi::Object> chain(std::optional<spi::Object> first, std::string_view next);
/// The members of a HashSet, or of a ConcurrentHashMap's key set.
std::vector<spi::Object> setMembers(const spi::Object& set);
/// The items of a BlockingQueue. Throws if the queue is not one of the JDK's.
std::vector<spi::Object> queuedItems(const spi::Object& queue);
/// The length of a BlockingQueue, without reading its items. None if the queue is not one of the
/// JDK's, or if its items are delayed.
std::optional<std::uint64_t> queueLength(const spi::Object& queue);

bool isUnbounded(const spi::Object& queue);

}  // namespace jdump::javalib
