#include "hotspot/method_scopes.h"

#include "hotspot/method_tables.h"

namespace jdump::hotspot {

javalib::Variables MethodScopes::readVariables(const Method& method) const {
  const Address pool = vm_.tables.member("ConstMethod::_constants").read(method.constMethod);
  std::vector<javalib::Variables::Scoped> named;
  for (const LocalScope& scope : readLocalScopes(vm_, method.constMethod)) {
    named.push_back(
        {scope.bytecodes,
         {scope.slot, symbols_.inPool(pool, scope.name), symbols_.inPool(pool, scope.descriptor)}});
  }
  return {std::move(named), JavaMethod(method.record), method.isStatic};
}

void MethodScopes::addLocals(const Method& method, StackFrame& frame,
                             const javalib::Variables::Reader& read) const {
  const auto [entry, isNew] = variables_.try_emplace(&method);
  if (isNew) entry->second = spi::ifReadable([&] { return readVariables(method); });
  if (entry->second) entry->second->addTo(frame, read);
}

void MethodScopes::addLockLines(const Method& method, StackFrame& frame) const {
  if (frame.locks.empty() || !frame.location.bci) return;
  const auto [entry, isNew] = blocks_.try_emplace(&method);
  if (isNew) {
    entry->second = spi::ifReadable([&] {
      return javalib::SynchronizedBlocks(
          vm_.memory.text(method.bytecodes.begin, method.bytecodes.size()),
          readExceptionHandlers(vm_, method.constMethod), method.isSynchronized);
    });
  }
  if (entry->second)
    entry->second->addLines(frame, [&](std::int32_t bci) { return method.at(bci).line; });
}

}  // namespace jdump::hotspot
