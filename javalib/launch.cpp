#include "javalib/launch.h"

namespace jdump::javalib {

std::string applicationIn(const std::string& command) {
  // The arguments follow after a space, which a jar's path may hold too.
  const std::size_t jar = (command + ' ').find(".jar ");
  const std::size_t space = command.find(' ');
  const bool isPath = command.find('/') < space && jar != std::string::npos &&
                      command.find(" -") > jar && command.find(" /") > jar;
  return command.substr(0, isPath ? jar + 4 : space);
}

std::string withoutSecrets(std::string option) {
  const std::size_t equals = option.find('=');
  if (!option.starts_with("-X") && !option.starts_with("--") && equals != std::string::npos) {
    option.replace(equals + 1, std::string::npos, "...");
  }
  return option;
}

std::string readApplication(const spi::Memory& memory, Address command) {
  const std::string first = memory.cString(command, ' ');
  const bool isWhole = first.ends_with(".jar ") || first.find('/') == std::string::npos;
  return applicationIn(isWhole ? first : memory.cString(command));
}

std::string readOption(const spi::Memory& memory, Address option) {
  const std::string name = memory.cString(option, '=');
  return withoutSecrets(withoutSecrets(name) != name ? name : memory.cString(option));
}

}  // namespace jdump::javalib
