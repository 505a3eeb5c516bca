#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "jdump/stack.h"
#include "spi/memory.h"

namespace jdump::javalib {

struct ExceptionHandler {
  spi::AddressRange covered;
  Address target = 0;
  bool catchesAll = false;
};

/// Finds where a method's frames entered their monitors, which no frame records. Compilers guard
/// each synchronized block with a handler whose range begins just after the monitorenter.
class SynchronizedBlocks {
 public:
  using LineAt = std::function<std::optional<std::int32_t>(std::int32_t bci)>;

  SynchronizedBlocks(const std::string& code, const std::vector<ExceptionHandler>& handlers,
                     bool isSynchronized);

  /// Fills in the locks' lines, if the frame's locks agree with the blocks.
  void addLines(StackFrame& frame, const LineAt& lineAt) const;

 private:
  struct Block {
    std::int32_t enter = 0;
    /// Several, if control can jump out of the block.
    std::vector<spi::AddressRange> ranges;
  };

  std::vector<Block> blocks_;
  bool isSynchronized_;
};

}  // namespace jdump::javalib
