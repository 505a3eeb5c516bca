#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "spi/process.h"

// The C library's own structures, which no table describes.

namespace jdump::runtime {

/// Where the C library keeps its record of the thread, a struct pthread. Its size is a bound.
spi::AddressRange pthreadRecordOf(const spi::Process& process, const ImageThread& thread);
/// Whether the core has zeros in place of that record, and so of the stack below it.
bool isStackZeroed(const spi::Process& process, const ImageThread& thread);

struct MutexWait {
  Address mutex = 0;
  /// The owner's id in the operating system.
  std::int32_t owner = 0;
  bool timed = false;
};

/// None unless the thread is in the kernel, waiting for a pthread_mutex_t that is held.
std::optional<MutexWait> mutexWaitOf(const spi::Process& process, const ImageThread& thread);

/// When the thread's timed wait on a condition was to end, if it is in one by the monotonic clock.
std::optional<std::chrono::nanoseconds> deadlineOf(const spi::Process& process,
                                                   const ImageThread& thread);

/// The text of a failed assertion or heap check. None if the library has kept none.
std::optional<std::string> readAbortMessage(const spi::Memory& memory, const spi::Module& library);

}  // namespace jdump::runtime
