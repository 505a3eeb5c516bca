#pragma once

#include "javalib/known_methods.h"
#include "model/backend.h"
#include "util/address_map.h"

namespace jdump::runtime {

/// Decodes each of a VM's methods once. `Method` has the model's backend::Method as its `record`.
template <typename Method>
class MethodTable : public backend::NonCopyable {
 public:
  /// Throws if no method lies there.
  const Method& at(Address address) const {
    return methods_.at(address, [&] {
      Method method = decode(address);
      method.record.traits =
          javalib::traitsOf(method.record.declaringClass->name, method.record.name);
      return method;
    });
  }

 private:
  virtual Method decode(Address address) const = 0;

  util::AddressMap<Method> methods_;
};

}  // namespace jdump::runtime
