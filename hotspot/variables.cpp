#include "hotspot/variables.h"

#include <algorithm>

#include "hotspot/method_tables.h"

namespace jdump::hotspot {

std::vector<Variables::Scoped> Variables::decode(const Method& method) const {
  const Address pool = vm_.tables.member("ConstMethod::_constants").read(method.constMethod);
  std::vector<Scoped> all;
  for (const LocalScope& scope : readLocalScopes(vm_, method.constMethod)) {
    all.push_back(
        {scope.bytecodes,
         {scope.slot, symbols_.inPool(pool, scope.name), symbols_.inPool(pool, scope.descriptor)}});
  }
  // javac leaves synthetic parameters out of the table.
  for (javalib::Variable& parameter :
       javalib::parametersOf(JavaMethod(method.record), method.isStatic)) {
    const auto hasSlot = [&](const Scoped& named) { return named.variable.slot == parameter.slot; };
    if (std::none_of(all.begin(), all.end(), hasSlot))
      all.push_back({{0, UINT64_MAX}, std::move(parameter)});
  }
  std::stable_sort(all.begin(), all.end(), [](const Scoped& a, const Scoped& b) {
    return a.variable.slot < b.variable.slot;
  });
  return all;
}

void Variables::addLocals(const Method& method, StackFrame& frame, const Reader& read) const {
  const auto [entry, isNew] = variables_.try_emplace(&method);
  if (isNew) entry->second = spi::ifReadable([&] { return decode(method); });
  if (!entry->second) return;
  auto& locals = frame.locals.emplace();
  for (const Scoped& scoped : *entry->second) {
    if (!scoped.bytecodes.contains(static_cast<Address>(frame.location.bci.value_or(0)))) continue;
    auto local = spi::ifReadable([&] { return read(scoped.variable); });
    locals.push_back(
        local ? std::move(*local)
              : javalib::withoutValue(scoped.variable, LocalVariable::Status::Unreadable));
  }
}

}  // namespace jdump::hotspot
