#include "analysis/signature_names.h"

#include <gtest/gtest.h>

#include <map>

namespace jdump::test {
namespace {

TEST(Signatures, NameAFunctionTheSameInEveryBuildAndOnEveryProcessor) {
  const std::map<std::string, std::string> expected{
      {"__strlen_evex", "strlen"},
      {"__strlen_sse2", "strlen"},
      {"__memmove_avx512_unaligned_erms", "memcpy"},
      {"__memcpy_ssse3_back", "memcpy"},
      {"__GI___libc_free", "free"},
      {"inflate_fast.constprop.0.isra.0", "inflate_fast"},
      {"compute_average", "compute_average"},
      {"Thread::print_on(outputStream*, bool) const", "Thread::print_on"},
      {"PhaseIdealLoop::split_up(Node*, Node*) [clone .part.114]", "PhaseIdealLoop::split_up"},
      {"void Scan<G1, 3ul>::step<oop (*)(int)>(oop*) const [clone .cold]", "Scan::step"},
      {"(anonymous namespace)::decode(char const*)", "decode"},
      {"Arena::operator new(unsigned long)", "Arena::operator new"},
      {"Key::operator<(Key const&) const", "Key::operator<"}};
  for (const auto& [symbol, name] : expected) {
    EXPECT_EQ(analysis::plainFunctionName(symbol), name);
  }
}

}  // namespace
}  // namespace jdump::test
