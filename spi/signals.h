#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "jdump/result.h"

namespace jdump::spi {

/// Whether the function is one of the C library's functions with which a thread signals itself.
inline bool raisesSignal(std::string_view function) {
  return function == "abort" || function == "raise" || function == "gsignal";
}

/// The start of Linux's siginfo_t.
struct SignalInfo {
  static constexpr std::size_t kSize = 24;
  /// What `bytes` lacks counts as zero.
  static SignalInfo decode(std::span<const std::byte> bytes);

  /// Whether this is one of the signals with which the processor reports a fault, whoever raised
  /// it.
  bool hasFaultNumber() const;
  bool isFault() const { return code > 0 && hasFaultNumber(); }
  /// Whether a process sent the signal, and not the kernel.
  bool wasSent() const { return code <= 0; }
  /// Whether this is a signal with which a debugger stops a process, and lets it live.
  bool onlyStops() const;
  std::optional<Address> faultAddress() const;
  std::string name() const;
  std::string codeName() const;

  std::int32_t number = 0;
  std::int32_t code = 0;
  /// These two share their bytes; the code says which is meant.
  std::int32_t sender = 0;
  Address address = 0;
};

}  // namespace jdump::spi
