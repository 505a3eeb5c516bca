#pragma once

#include "test/support/cores.h"

namespace jdump::test {

/// Throws unless it succeeds. `options` are --locals and --locks.
std::filesystem::path makeSlim(const std::filesystem::path& core, const std::filesystem::path& slim,
                               const Strings& options = {});
/// Makes the slim core, and compares each command and format, with no other file at hand.
void expectSlimGivesSameReports(const std::filesystem::path& core,
                                const std::filesystem::path& slim, const Strings& options = {});

}  // namespace jdump::test
