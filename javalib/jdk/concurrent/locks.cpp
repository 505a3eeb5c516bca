#include "javalib/jdk/concurrent/locks.h"

namespace jdump::javalib {

std::optional<ThreadObject> exclusiveOwner(const spi::Object& object) {
  const auto synchronizer = object.as(kOwnableSynchronizer);
  const auto owner = synchronizer ? synchronizer->reference("exclusiveOwnerThread") : std::nullopt;
  return owner ? std::optional(ThreadObject(*owner)) : std::nullopt;
}

}  // namespace jdump::javalib
