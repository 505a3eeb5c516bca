#pragma once

#include <map>

#include "j9/javacore/text.h"
#include "runtime/text/method_pool.h"

namespace jdump::j9::javacore {

/// Reads stacks, and owns the classes and methods that they name.
class Stacks {
 public:
  explicit Stacks(bool printsLocksEarly) : printsLocksEarly_(printsLocksEarly) {}

  /// Reads a stack from the records of one thread. Its native frames all come before its Java
  /// frames.
  JavaStack read(runtime::Lines records);
  /// `type` is named as in a class file. For a Class object, it is the class that the object stands
  /// for.
  JavaObject object(const std::string& type, Address address);

 private:
  const backend::Class& classNamed(const std::string& internal);
  StackFrame javaFrame(std::string_view record);

  bool printsLocksEarly_;
  runtime::MethodPool methods_;
  /// By their names in the javacore.
  std::map<std::string, const backend::Class*> classes_;
};

}  // namespace jdump::j9::javacore
