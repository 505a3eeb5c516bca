// These pass on the native calls of any application, as JNA does from under com.sun.
#include "javalib/known_methods.h"

namespace jdump::javalib {

KnownMethods nativeBridgePackages() {
  using enum Trait;
  return {.byPrefix = {{"com.kenai.jffi.", {SkippedBySignatures}},
                       {"jnr.ffi.", {SkippedBySignatures}},
                       {"org.lwjgl.system.", {SkippedBySignatures}}}};
}

}  // namespace jdump::javalib
