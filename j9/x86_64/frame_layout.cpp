#include "j9/vm/frame_layout.h"

#include <array>

#include "spi/x86_64_registers.h"

namespace jdump::j9 {

const FrameLayout& x8664FrameLayout() {
  using namespace spi::x86_64;
  constexpr std::int64_t kArgumentRegisters = 4;
  static constexpr std::array<std::size_t, 5> kPushedByGlue{Rbx, R12, R13, R14, R15};
  static constexpr FrameLayout kLayout{.framePointerInGlue = 8,
                                       .pushedByGlue = kPushedByGlue,
                                       .dataResolveWords = 35,
                                       .staticResolveWords = 1,
                                       .virtualResolveWords = kArgumentRegisters + 2,
                                       .recompilationWords = kArgumentRegisters + 9};
  return kLayout;
}

}  // namespace jdump::j9
