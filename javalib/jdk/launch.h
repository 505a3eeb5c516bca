#pragma once

#include <string>

#include "spi/memory.h"

// What the java launcher passes to any VM.
namespace jdump::javalib {

/// The main class or jar with which the launcher's command begins.
std::string applicationIn(const std::string& command);
/// The values of properties and of agents' options are often secrets.
std::string withoutSecrets(std::string option);

constexpr std::string_view kCommandOption = "-Dsun.java.command=";

/// applicationIn() and withoutSecrets() for text in memory. They read no more than they must, to
/// keep secrets out of a slim core.
std::string readApplication(const spi::Memory& memory, Address command);
std::string readOption(const spi::Memory& memory, Address option);

}  // namespace jdump::javalib
