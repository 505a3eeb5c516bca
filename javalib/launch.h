#pragma once

#include <string>

// What the java launcher passes to any VM.
namespace jdump::javalib {

/// The main class or jar with which its command begins.
std::string applicationIn(const std::string& command);
/// The values of properties and of agents' options are often secrets.
std::string withoutSecrets(std::string option);

}  // namespace jdump::javalib
