#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "jdump/stack.h"

namespace jdump::bench {

/// The instructions of methods as a JDK's own javap lists them, independently of jdump.
class BytecodeListing {
 public:
  BytecodeListing(std::filesystem::path jdk, std::filesystem::path classPath,
                  const std::filesystem::path& cache);

  /// Such as "invokestatic #7 // Method a/B.c:()V". None if no instruction begins there.
  std::optional<std::string> instructionAt(const JavaLocation& location);

 private:
  void load(const std::string& className);

  std::filesystem::path jdk_;
  std::filesystem::path classPath_;
  std::filesystem::path cache_;
  std::set<std::string> loaded_;
  std::map<std::string, std::string> instructions_;
};

}  // namespace jdump::bench
