#pragma once

#include "hotspot/thread_dump/listing.h"

namespace jdump::hotspot::thread_dump {

/// Why the process may have had threads that the listing lacks.
std::optional<Problem> findMissingThreads(const Listing& listing);

}  // namespace jdump::hotspot::thread_dump
