#pragma once

#include <string_view>
#include <vector>

#include "model/method_traits.h"

namespace jdump::javalib {

/// What is known of the methods of the JDK, or of one library.
struct KnownMethods {
  /// All methods of the classes whose names begin so.
  struct ByPrefix {
    std::string_view prefix;
    backend::MethodTraits traits;
  };
  struct ByName {
    std::string_view className;
    std::string_view method;
    backend::MethodTraits traits;
  };

  std::vector<ByPrefix> byPrefix = {};
  std::vector<ByName> byName = {};
};

backend::MethodTraits traitsOf(std::string_view className, std::string_view method);
/// The JDK's ThreadPoolExecutor, and then the libraries' copies of it.
const std::vector<std::string_view>& executorClasses();

}  // namespace jdump::javalib
