#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace jdump {

/// A JVM that runs on this machine.
struct LiveJvm final {
  /// As the caller's pid namespace numbers it.
  std::int32_t processId = 0;
  std::int32_t parentId = 0;
  /// Its own number for itself, if it is in a container.
  std::optional<std::int32_t> innerId = {};
  /// The nearest of its ancestors that is a JVM too.
  std::optional<std::int32_t> startedBy = {};
  /// Its main class, jar or module, without arguments. For a program that embeds the VM, its name.
  std::string application = {};
  /// "HotSpot" or "OpenJ9", and the release of Java if its JDK has a record of that.
  std::string vm = {};
  std::optional<std::string> version = {};
  std::chrono::seconds age{};
  std::uint64_t residentBytes = 0;
};

}  // namespace jdump
