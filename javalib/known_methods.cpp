#include "javalib/known_methods.h"

namespace jdump::javalib {

#define KNOWN_METHODS(function) KnownMethods function();
#include "javalib/known_methods.def"
#undef KNOWN_METHODS

namespace {

const std::vector<KnownMethods>& allKnownMethods() {
  static const std::vector<KnownMethods> kAll{
#define KNOWN_METHODS(function) function(),
#include "javalib/known_methods.def"
#undef KNOWN_METHODS
  };
  return kAll;
}

}  // namespace

backend::MethodTraits traitsOf(std::string_view className, std::string_view method) {
  backend::MethodTraits traits;
  if (className.find("$Proxy") != std::string_view::npos) traits.add({Trait::OfProxy});
  for (const KnownMethods& known : allKnownMethods()) {
    for (const KnownMethods::ByPrefix& rule : known.byPrefix) {
      if (className.starts_with(rule.prefix)) traits.add(rule.traits);
    }
    for (const KnownMethods::ByName& rule : known.byName) {
      if (method == rule.method && className == rule.className) traits.add(rule.traits);
    }
  }
  return traits;
}

const std::vector<std::string_view>& executorClasses() {
  static const std::vector<std::string_view> kNames = [] {
    std::vector<std::string_view> names;
    for (const KnownMethods& known : allKnownMethods()) {
      for (const KnownMethods::ByName& rule : known.byName) {
        if (rule.traits.has(Trait::RunsExecutorLoop)) names.push_back(rule.className);
      }
    }
    return names;
  }();
  return kNames;
}

}  // namespace jdump::javalib
