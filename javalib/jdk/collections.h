#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "spi/objects.h"

// The contents of the JDK's collections, in no particular order.
namespace jdump::javalib {

/// `first` and all that follow it through a field.
std::vector<spi::Object> chain(std::optional<spi::Object> first, std::string_view next);
/// Of a HashSet, or of a ConcurrentHashMap's key set.
std::vector<spi::Object> setMembers(const spi::Object& set);
/// Of a BlockingQueue. Throws if it is none of the JDK's.
std::vector<spi::Object> queuedItems(const spi::Object& queue);
/// Of a BlockingQueue, without reading its items. None if it is none of the JDK's, or if its items
/// are delayed.
std::optional<std::uint64_t> queueLength(const spi::Object& queue);

bool isUnbounded(const spi::Object& queue);

}  // namespace jdump::javalib
