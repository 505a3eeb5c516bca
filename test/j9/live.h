#pragma once

#include <gtest/gtest.h>

#include "test/support/live_vm.h"

namespace jdump::test {

/// The same on each OpenJ9 in JDUMP_J9_HOME from Java `oldest` on, with its label before the name.
std::vector<Recipe> onEveryOpenJ9(const std::vector<Recipe>& recipes, int oldest = 0);

/// Its parameter is a recipe from onEveryOpenJ9(), which gives one without a JDK if there is none.
class WithOpenJ9 : public testing::TestWithParam<Recipe> {
 protected:
  void SetUp() override {
    if (GetParam().jdk.home.empty()) GTEST_SKIP() << "JDUMP_J9_HOME names no OpenJ9 that fits";
  }

  /// The recipe's name, without the label.
  static std::string setting() { return GetParam().name.substr(GetParam().jdk.label.size() + 1); }
};

/// The same platform threads, with the same frames, locks and deadlocks.
void expectJavacoreAgrees(const Core& core, const Json& fromCore);

}  // namespace jdump::test
