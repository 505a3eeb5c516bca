#pragma once

#include "commands/parts/output.h"
#include "commands/parts/shrink_watch.h"

namespace jdump::commands {

/// One input, which a command goes on reading as it writes. Make it before the first read.
class WatchedInput {
 public:
  explicit WatchedInput(const Inputs& input);

  /// As Output::write(), but refuses if the input has shrunk by the end.
  void write(const Output& output, const Output::Writer& writer) const;

 private:
  const Inputs& input_;
  std::filesystem::path path_ = input_.processId ? "" : input_.paths.front();
  ShrinkWatch watch_;
};

}  // namespace jdump::commands
