#pragma once

#include <optional>
#include <string>
#include <vector>

#include "j9/classes.h"
#include "j9/debug_info.h"
#include "javalib/synchronized_blocks.h"
#include "spi/address_map.h"

namespace jdump::j9 {

struct Method {
  JavaLocation at(std::optional<std::int64_t> bci) const;

  backend::Method record;
  const Class* holder = nullptr;
  bool isStatic = false;
  bool isSynchronized = false;
  /// The words of an interpreted frame from its first argument down to its saved state.
  std::int64_t localWords = 0;
  std::int64_t argumentWords = 0;
  Address bytecodes = 0;
  std::string code = {};
  std::vector<javalib::ExceptionHandler> handlers = {};
  /// 0 for none.
  Address debugInfo = 0;
  std::vector<LineStart> lines = {};
  mutable std::optional<javalib::SynchronizedBlocks> blocks = {};
  mutable std::optional<javalib::Variables> variables = {};
};

/// Decodes each J9Method once.
class Methods {
 public:
  Methods(const Vm& vm, const Classes& classes) : vm_(vm), classes_(classes) {}

  /// Throws if no J9Method lies there.
  const Method& at(Address address) const {
    return methods_.at(address, [&] { return decode(address); });
  }

 private:
  Method decode(Address address) const;
  void readTail(Method& method, std::uint64_t modifiers) const;
  std::optional<std::string> sourceFile(Address romClass) const;

  const Vm& vm_;
  const Classes& classes_;
  spi::AddressMap<Method> methods_;
};

}  // namespace jdump::j9
