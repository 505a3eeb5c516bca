#pragma once

#include <string>

#include "spi/failure.h"
#include "spi/process.h"

// The VM's variables that its tables do not list. They take the symbol table of libjvm's file.
namespace jdump::hotspot {

/// The mangled name of a static member of a class that is in no namespace.
inline std::string staticMemberName(std::string_view type, std::string_view member) {
  return fmt::format("_ZN{}{}{}{}E", type.size(), type, member.size(), member);
}

inline Address requireSymbol(const spi::Module& libjvm, std::string_view mangledName) {
  if (const auto address = libjvm.internalSymbol(mangledName)) return *address;
  spi::unavailable("{} has no symbol {}; it may have been stripped", libjvm.facts().path,
                   mangledName);
}

inline Address requireStaticMember(const spi::Module& libjvm, std::string_view type,
                                   std::string_view member) {
  return requireSymbol(libjvm, staticMemberName(type, member));
}

}  // namespace jdump::hotspot
