#pragma once

#include "runtime/native/glibc.h"

// Where musl's structures differ from glibc's.

namespace jdump::runtime {

bool usesMusl(const spi::Process& process);
/// As mutexWaitOf. Throws if the mutex is of the usual kind, which does not record its owner.
std::optional<MutexWait> muslMutexWaitOf(const spi::Process& process, const ImageThread& thread);

}  // namespace jdump::runtime
