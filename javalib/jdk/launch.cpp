#include "javalib/jdk/launch.h"

namespace jdump::javalib {

namespace {

// The arguments follow after a space, which a jar's path may hold too. `wordAt` gives the word at
// an offset, with its space, and is asked for no more than it takes to tell.
std::string applicationFrom(const auto& wordAt) {
  const auto bare = [](const std::string& text) {
    return text.substr(0, text.find_last_not_of(' ') + 1);
  };
  const std::string first = wordAt(0);
  const std::size_t slash = first.rfind('/');
  if (slash == std::string::npos || first.find('.', slash) != std::string::npos) return bare(first);
  for (std::string path = first; path.ends_with(' ');) {
    const std::string word = wordAt(path.size());
    if (word.empty() || word.starts_with('-') || word.starts_with('/') ||
        word.find('=') != std::string::npos)
      break;
    path += word;
    if (bare(word).ends_with(".jar")) return bare(path);
  }
  return bare(first);
}

}  // namespace

std::string applicationIn(const std::string& command) {
  return applicationFrom([&](std::size_t at) {
    return command.substr(at, std::min(command.find(' ', at), command.size()) - at + 1);
  });
}

std::string withoutSecrets(std::string option) {
  const std::size_t equals = option.find('=');
  const bool isVmOwn =
      option.starts_with("--") || (option.starts_with("-X") && !option.starts_with("-Xrun"));
  if (!isVmOwn && equals != std::string::npos) {
    option.replace(equals + 1, std::string::npos, "...");
  }
  return option;
}

std::string readApplication(const spi::Memory& memory, Address command) {
  return applicationFrom([&](std::size_t at) { return memory.cString(command + at, ' '); });
}

std::string readOption(const spi::Memory& memory, Address option) {
  const std::string name = memory.cString(option, '=');
  return withoutSecrets(withoutSecrets(name) != name ? name : memory.cString(option));
}

}  // namespace jdump::javalib
