#include "bench/bytecode_listing.h"

#include <fmt/core.h>

#include <fstream>

#include "test/support/command.h"

namespace jdump::bench {
namespace {

namespace fs = std::filesystem;

std::string keyOf(std::string_view className, std::string_view method, std::string_view descriptor,
                  int bci) {
  return fmt::format("{}.{}{}@{}", className, method, descriptor, bci);
}

std::string methodName(const std::string& declaration) {
  const std::size_t open = declaration.find('(');
  if (open == std::string::npos) return "<clinit>";
  const std::size_t begin = declaration.rfind(' ', open) + 1;
  const std::string name = declaration.substr(begin, open - begin);
  return name.find('.') == std::string::npos ? name : "<init>";
}

}  // namespace

BytecodeListing::BytecodeListing(fs::path jdk, fs::path classPath, const fs::path& cache)
    : jdk_(std::move(jdk)), classPath_(std::move(classPath)) {
  const auto changed = [](const fs::path& file) {
    return fs::last_write_time(file).time_since_epoch().count();
  };
  const std::string inputs =
      fmt::format("{} {} {}", jdk_.string(), changed(jdk_ / "bin/javap"), changed(classPath_));
  cache_ = cache / std::to_string(std::hash<std::string>()(inputs));
  fs::create_directories(cache_);
}

void BytecodeListing::load(const std::string& className) {
  const fs::path file = cache_ / className;
  if (!fs::exists(file)) {
    const auto listing = test::run({jdk_ / "bin/javap", "-J-XX:TieredStopAtLevel=1", "-c", "-p",
                                    "-s", "-cp", classPath_, className});
    std::ofstream(file) << listing.out;
  }
  constexpr std::string_view kDescriptor = "    descriptor: ";
  std::ifstream in(file);
  std::string previous;
  std::string method;
  std::string descriptor;
  for (std::string line; std::getline(in, line); previous = line) {
    const std::size_t colon = line.find_first_not_of(" 0123456789");
    if (line.starts_with(kDescriptor)) {
      method = methodName(previous);
      descriptor = line.substr(kDescriptor.size());
    } else if (colon != std::string::npos && line[colon] == ':') {
      // The cases of a switch look like instructions, but jump to a number.
      const std::string instruction = line.substr(colon + 2);
      if (std::isalpha(instruction[0]) != 0)
        instructions_[keyOf(className, method, descriptor, std::stoi(line))] = instruction;
    }
  }
}

std::optional<std::string> BytecodeListing::instructionAt(const JavaLocation& location) {
  const std::string& className = location.method.declaringClass().name();
  if (loaded_.insert(className).second) load(className);
  const auto found = instructions_.find(keyOf(
      className, location.method.name(), location.method.descriptor(), location.bci.value_or(-1)));
  return found != instructions_.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace jdump::bench
