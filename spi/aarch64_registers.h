#pragma once

#include <cstddef>
#include <string_view>

namespace jdump::spi::aarch64 {

constexpr std::string_view kName = "aarch64";

/// DWARF's register numbers. x0 to x30 have their own.
enum Register : std::size_t { Fp = 29, Lr, Sp, Pc };

}  // namespace jdump::spi::aarch64
