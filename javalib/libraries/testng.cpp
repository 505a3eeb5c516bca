#include "javalib/known_methods.h"

namespace jdump::javalib {

KnownMethods testNgMethods() {
  using enum Trait;
  return {.byPrefix = {{"org.testng.", {OfFramework, OfTestRunner}}}};
}

}  // namespace jdump::javalib
