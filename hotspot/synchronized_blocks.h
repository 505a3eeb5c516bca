#pragma once

#include <unordered_map>
#include <vector>

#include "hotspot/methods.h"

namespace jdump::hotspot {

/// Finds where a frame entered its monitors, which no frame records. Compilers guard each
/// synchronized block with a handler whose range begins just after the monitorenter.
class SynchronizedBlocks {
 public:
  explicit SynchronizedBlocks(const Vm& vm) : vm_(vm) {}

  /// Fills in the locks' lines, if the frame's locks agree with its method's blocks.
  void addLines(const Method& method, StackFrame& frame) const;

 private:
  struct Block {
    std::int32_t enter = 0;
    /// Several, if control can jump out of the block.
    std::vector<spi::AddressRange> ranges;
  };

  std::vector<Block> read(const Method& method) const;

  const Vm& vm_;
  mutable std::unordered_map<const Method*, std::vector<Block>> blocks_;
};

}  // namespace jdump::hotspot
