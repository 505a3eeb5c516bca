#include "javalib/classfile/locals.h"

#include <algorithm>

#include "javalib/classfile/values.h"
#include "javalib/jdk/strings.h"

namespace jdump::javalib {

std::vector<Variable> parametersOf(const JavaMethod& method, bool isStatic) {
  std::vector<Variable> variables;
  if (!isStatic) variables.push_back({0, "this", "L" + method.declaringClass().name() + ";"});
  const std::string& descriptor = method.descriptor();
  auto slot = static_cast<std::uint32_t>(variables.size());
  for (std::size_t begin = 1; begin < descriptor.size() && descriptor[begin] != ')';) {
    std::size_t last = descriptor.find_first_not_of('[', begin);
    if (last < descriptor.size() && descriptor[last] == 'L') last = descriptor.find(';', last);
    if (last == std::string::npos) spi::corrupt("{} is not a method's descriptor", descriptor);
    variables.push_back({slot, std::nullopt, descriptor.substr(begin, last + 1 - begin)});
    slot += variables.back().isWide() ? 2U : 1U;
    begin = last + 1;
  }
  return variables;
}

Variables::Variables(std::vector<Scoped> named, const JavaMethod& method, bool isStatic)
    : all_(std::move(named)) {
  // javac leaves synthetic parameters out of the table.
  for (Variable& parameter : parametersOf(method, isStatic)) {
    const auto hasSlot = [&](const Scoped& known) { return known.variable.slot == parameter.slot; };
    if (std::none_of(all_.begin(), all_.end(), hasSlot))
      all_.push_back({{0, UINT64_MAX}, std::move(parameter)});
  }
  std::stable_sort(all_.begin(), all_.end(), [](const Scoped& a, const Scoped& b) {
    return a.variable.slot < b.variable.slot;
  });
}

void Variables::addTo(StackFrame& frame, spi::Gaps& gaps, const Reader& read) const {
  auto& locals = frame.locals.emplace();
  for (const Scoped& scoped : all_) {
    if (!scoped.bytecodes.contains(static_cast<Address>(frame.location.bci.value_or(0)))) continue;
    auto local = gaps.readDetail("the value of a variable", [&] { return read(scoped.variable); });
    locals.push_back(local ? std::move(*local)
                           : withoutValue(scoped.variable, LocalVariable::Status::Unreadable));
  }
}

LocalVariable withoutValue(const Variable& variable, LocalVariable::Status status) {
  return {variable.slot, variable.name, typeName(variable.descriptor), status};
}

LocalVariable withValue(const spi::Heap& heap, const Variable& variable, std::uint64_t bits) {
  if (variable.isReference() && bits == 0)
    return withoutValue(variable, LocalVariable::Status::Null);
  LocalVariable local = withoutValue(variable, LocalVariable::Status::Known);
  if (!variable.isReference()) {
    local.value = primitiveText(variable.descriptor[0], bits);
    return local;
  }
  local.object = heap.describe(bits);
  const auto type = local.object->javaClass();
  if (!type) spi::unavailable("the object at {:#x} cannot be read", bits);
  if (type->name() != "java.lang.String") return local;
  // A String that is under construction has no text yet.
  if (auto start = heap.gaps().readDetail("the text of a String", [&] {
        return readStringStart({heap, local.object->address()}, LocalVariable::kTextLength);
      })) {
    local.value = std::move(start->text);
    local.truncated = start->isCut;
  }
  return local;
}

}  // namespace jdump::javalib
