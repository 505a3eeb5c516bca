#pragma once

#include <gtest/gtest.h>

#include "test/support/cores.h"

namespace jdump::test {

/// `kind` is one of those in corpora/scenarios/Crash.java.
Recipe crashRecipe(const std::string& kind, int release = 17);

/// For tests that need the core of a crash, which only the kernel can write.
class WithCrashes : public testing::Test {
 protected:
  void SetUp() override {
    if (!kernelWritesCores()) GTEST_SKIP() << "only the kernel can dump a crash";
  }
};

/// A function's symbol or module, a Java method, "<stub>" or "<signal>".
std::string nameOfFrame(const Json& frame);
/// The names of a thread's frames, but for hidden ones.
Strings outlineOf(const Json& thread);
Json crashedThreadOf(const Json& report);

/// The native frames of each thread, down to the first that is not native, have gdb's addresses.
void expectNativeFramesEqualGdb(const Core& core, const Jdk& jdk);

}  // namespace jdump::test
