#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "jdump/result.h"

namespace jdump::j9 {

/// The frames that the VM builds in a processor's assembly language, which the DDR blob omits.
struct FrameLayout {
  // The frame with which the VM's glue takes a call into Java.
  Address framePointerInGlue;
  std::span<const std::size_t> pushedByGlue;

  // The words that lie between a resolve frame and the compiled frame that it stopped.
  std::int64_t dataResolveWords;
  std::int64_t staticResolveWords;
  std::int64_t virtualResolveWords;
  std::int64_t recompilationWords;
};

const FrameLayout& x8664FrameLayout();

}  // namespace jdump::j9
