#pragma once

#include <array>
#include <unordered_map>

#include "jdump/result.h"

namespace jdump::util {

/// What has been decoded at each address. A walk asks for the same few addresses again and again,
/// so a small cache of recent ones lies in front of the hash table. Values never move.
template <typename Value, unsigned kRecentBits = 8>
class AddressMap {
 public:
  /// `decode` may throw, and may ask for other addresses.
  [[gnu::always_inline]] const Value& at(Address address, const auto& decode) const {
    constexpr Address kSpread = 0x9e3779b97f4a7c15;
    Recent& recent = recent_[address * kSpread >> (64 - kRecentBits)];
    if (recent.value == nullptr || recent.address != address) {
      const Value& value = lookUp(address, decode);
      recent = {address, &value};
    }
    return *recent.value;
  }

 private:
  struct Recent {
    Address address = 0;
    const Value* value = nullptr;
  };

  [[gnu::noinline]] const Value& lookUp(Address address, const auto& decode) const {
    const auto known = all_.find(address);
    return known != all_.end() ? known->second : all_.emplace(address, decode()).first->second;
  }

  mutable std::array<Recent, 1U << kRecentBits> recent_{};
  mutable std::unordered_map<Address, Value> all_;
};

}  // namespace jdump::util
