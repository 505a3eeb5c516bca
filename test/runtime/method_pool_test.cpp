#include <gmock/gmock.h>

#include "jdump/jdump.h"
#include "test/support/command.h"
#include "test/support/core_file.h"

namespace jdump::test {
namespace {

TEST(MethodsOfALog, AreEqualIfTheirNamesAre) {
  const ScratchFolder folder;
  const Dump dump = *open(writeFile(
      folder / "hs_err.log", R"(# A fatal error has been detected by the Java Runtime Environment:
Java frames: (J=compiled Java code, j=interpreted, Vv=VM code)
j  shop.Tree.walk(I)V+5
j  shop.Tree.walk(I)V+9
j  shop.Tree.walk(J)V+9
)"));
  const JavaStack stack = dump.crash()->thread->stack();
  const auto methodAt = [&](std::size_t index) { return stack.frames.at(index).location.method; };
  EXPECT_EQ(methodAt(0), methodAt(1));
  EXPECT_NE(methodAt(1), methodAt(2));
  EXPECT_EQ(methodAt(1).declaringClass(), methodAt(2).declaringClass());
}

}  // namespace

}  // namespace jdump::test
