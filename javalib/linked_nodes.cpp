#include "javalib/linked_nodes.h"

#include "javalib/holder_names.h"
#include "util/class_names.h"

namespace jdump::javalib {
namespace {

constexpr std::string_view kAnyObject = "Ljava/lang/Object;";

std::vector<std::string_view> referenceTypesIn(const spi::Class& type) {
  std::vector<std::string_view> descriptors;
  for (const spi::Class* each = &type; each != nullptr; each = each->superclass()) {
    for (const spi::Field& field : each->declaredFields()) {
      if (!field.isStatic && field.isReference()) descriptors.emplace_back(field.descriptor);
    }
  }
  return descriptors;
}

}  // namespace

bool couldBeNode(const spi::Class& type) {
  constexpr std::size_t kMostReferences = 4;
  std::string package = "L" + type.name().substr(0, type.name().rfind('.') + 1);
  std::ranges::replace(package, '.', '/');
  const std::vector<std::string_view> descriptors = referenceTypesIn(type);
  return descriptors.size() <= kMostReferences &&
         std::ranges::all_of(descriptors, [&](std::string_view descriptor) {
           descriptor.remove_prefix(std::min(descriptor.find('L'), descriptor.size()));
           return descriptor.empty() || descriptor == kAnyObject ||
                  descriptor.starts_with(package) ||
                  descriptor.starts_with("Ljava/util/concurrent/atomic/");
         });
}

bool hasPayload(const spi::Class& type) {
  return std::ranges::any_of(referenceTypesIn(type), [](std::string_view descriptor) {
    return descriptor.ends_with(kAnyObject);
  });
}

bool isOfSameKind(const spi::Class& type, const spi::Class& other) {
  for (const spi::Class* each = &type; each != nullptr && isOfProgram(each->name());
       each = each->superclass()) {
    if (each == &other || each == other.superclass()) return true;
  }
  return false;
}

bool areNestedTogether(const spi::Class& type, const spi::Class& other) {
  const std::string_view outer = util::outermostClassOf(type.name());
  return outer != type.name() && outer != other.name() &&
         outer == util::outermostClassOf(other.name());
}

bool declaresLinkTo(const spi::Class& type, const spi::Class& other) {
  std::string descriptor = "L" + other.name() + ";";
  std::ranges::replace(descriptor, '.', '/');
  return isOfSameKind(type, other) && std::ranges::count(referenceTypesIn(type), descriptor) != 0;
}

bool isContainer(const spi::Class& type, std::string_view field) {
  const spi::Field* declared = type.findField(field);
  if (sizeFieldOf(type) != nullptr) return true;
  return declared != nullptr && declared->descriptor != kAnyObject &&
         (declared->type() == '[' || referenceTypesIn(type).size() <= 2);
}

const spi::Field* sizeFieldOf(const spi::Class& type) {
  for (const std::string_view name : {"size", "count", "cnt", "contentSize"}) {
    const spi::Field* field = type.findField(name);
    if (field != nullptr && field->type() == 'I') return field;
  }
  return nullptr;
}

}  // namespace jdump::javalib
