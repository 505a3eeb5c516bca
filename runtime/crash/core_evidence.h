#pragma once

#include "javalib/jdk/thread_index.h"
#include "spi/jvm.h"

namespace jdump::runtime {

/// Fills in Crash::evidence, and traces no heap for it. `jvm` and `threads` are null if no VM could
/// be read. Does not throw.
void addEvidence(const spi::Process& process, const spi::Jvm* jvm,
                 const javalib::ThreadIndex* threads, Crash& crash);

}  // namespace jdump::runtime
