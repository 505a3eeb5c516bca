#pragma once

#include <string_view>

// Whose a native library is, by its file's name on Linux, Windows or macOS.
namespace jdump::util {

enum class LibraryOwner { Vm, Jdk, System, Driver, Program };

LibraryOwner ownerOfLibrary(std::string_view path);
inline bool isOfProgram(std::string_view path) {
  return ownerOfLibrary(path) == LibraryOwner::Program;
}

}  // namespace jdump::util
