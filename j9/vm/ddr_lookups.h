#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "j9/vm/ddr.h"

// Each of these looks its name up once, on first use. So a release that lacks the name loses only
// what needs it.

namespace jdump::j9 {

class DdrField {
 public:
  /// `name` is a literal, "Type::field".
  DdrField(const Ddr& ddr, std::string_view name) : ddr_(ddr), name_(name) {}

  Address in(Address base) const { return member().in(base); }
  std::uint64_t read(Address base) const { return member().read(base); }
  std::int64_t readSigned(Address base) const { return member().readSigned(base); }

 private:
  const Member& member() const { return member_ ? *member_ : member_.emplace(ddr_.member(name_)); }

  const Ddr& ddr_;
  std::string_view name_;
  mutable std::optional<Member> member_;
};

/// A constant, or the size of a structure.
class DdrNumber {
 public:
  static DdrNumber constant(const Ddr& ddr, std::string_view name) {
    return {ddr, name, &Ddr::constant};
  }
  static DdrNumber sizeOf(const Ddr& ddr, std::string_view type) { return {ddr, type, &Ddr::size}; }

  std::uint64_t value() const { return value_ ? *value_ : value_.emplace((ddr_.*lookUp_)(name_)); }
  bool isSetIn(std::uint64_t bits) const { return (bits & value()) != 0; }
  /// For a constant that some releases lack.
  std::optional<std::uint64_t> find() const {
    if (!wasSought_) value_ = ddr_.findConstant(name_);
    wasSought_ = true;
    return value_;
  }

 private:
  using LookUp = std::uint64_t (Ddr::*)(std::string_view) const;

  DdrNumber(const Ddr& ddr, std::string_view name, LookUp lookUp)
      : ddr_(ddr), name_(name), lookUp_(lookUp) {}

  const Ddr& ddr_;
  std::string_view name_;
  LookUp lookUp_;
  mutable std::optional<std::uint64_t> value_;
  mutable bool wasSought_ = false;
};

}  // namespace jdump::j9
