#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "spi/memory.h"

// What the java launcher passes to any VM.
namespace jdump::javalib {

/// The main class or jar with which the launcher's command begins. The class path tells a path that
/// has spaces from a name and its arguments.
std::string applicationIn(const std::string& command,
                          const std::optional<std::string>& classPath = std::nullopt);
/// The same from the launcher's own arguments, which follow its name. None if they are all options,
/// as when the rest is in a file.
std::optional<std::string> applicationAmong(std::span<const std::string> arguments);
/// The values of properties and of agents' options are often secrets, as are the commands that the
/// VM is to run.
std::string withoutSecrets(const std::string& option);
/// The options, without secrets, in a line on which HotSpot has joined them with blanks. Nothing
/// shows where a secret with blanks ends, so from the first secret on a word counts only if it has
/// the form of one of HotSpot's options.
std::vector<std::string> optionsIn(const std::string& line);

constexpr std::string_view kCommandOption = "-Dsun.java.command=";
constexpr std::string_view kClassPathOption = "-Djava.class.path=";

/// Is seldom called, and may throw.
using ClassPathReader = std::function<std::optional<std::string>()>;

/// applicationIn() and withoutSecrets() for text in memory. They read no more than they must, to
/// keep secrets out of a slim core.
std::string readApplication(const spi::Memory& memory, Address command,
                            const ClassPathReader& classPath);
std::string readOption(const spi::Memory& memory, Address option);

}  // namespace jdump::javalib
