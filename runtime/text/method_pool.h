#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>

#include "model/backend.h"

namespace jdump::runtime {

/// Owns the classes and methods that a text names, one for each name, so that equal ones compare
/// equal.
class MethodPool {
 public:
  /// `name` is as Class.getName() gives it.
  const backend::Class& classNamed(const std::string& name);
  /// The pool's own copy of the method, with its id and traits. `described` has a class from
  /// classNamed().
  JavaMethod intern(backend::Method described);

 private:
  /// Class, name, descriptor, source file and whether it is native: all that a text can tell of a
  /// method.
  using Key =
      std::tuple<const backend::Class*, std::string, std::string, std::optional<std::string>, bool>;

  std::map<std::string, backend::Class> classes_;
  std::map<Key, backend::Method> methods_;
};

}  // namespace jdump::runtime
