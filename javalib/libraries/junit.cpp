#include "javalib/known_methods.h"

namespace jdump::javalib {

KnownMethods junitMethods() {
  using enum Trait;
  return {.byPrefix = {{"org.junit.", {OfFramework, OfTestRunner}},
                       {"junit.framework.", {OfTestRunner}}}};
}

}  // namespace jdump::javalib
