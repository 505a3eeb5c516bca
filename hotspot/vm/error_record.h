#pragma once

#include <optional>
#include <string>

#include "hotspot/vm/vm.h"

namespace jdump::hotspot {

/// What the VM notes of the first fatal error, in its class VMError. The tables list at most one of
/// the fields, so the rest take libjvm's symbols.
class ErrorRecord {
 public:
  explicit ErrorRecord(const Vm& vm);

  /// A signal's number, one of the VM's own above 0xe0000000, or 0 if there has been no error.
  std::uint32_t id() const;
  /// The VM's thread that reports the error, or 0.
  Address thread() const;
  /// Such as "fatal error: OutOfMemory encountered: Java heap space".
  std::string message() const;
  /// Such as "debug.cpp:308".
  std::string source() const;

  /// For a shortage of native memory: how much was wanted, and for what.
  std::uint64_t wantedBytes() const;
  std::string purpose() const;

 private:
  struct Field;
  Address addressOf(const Field& field) const;
  std::string textAt(const Field& field) const;
  std::string detail() const;

  const Vm& vm_;
  /// JDK 8 keeps the record in an object on the failing thread's stack, where later releases have
  /// static fields. It is 0 until there is an error.
  std::optional<Address> object_;
};

}  // namespace jdump::hotspot
