#pragma once

#include "hotspot/thread_dump/listing.h"

namespace jdump::hotspot::thread_dump {

/// The waits of these threads that may be part of a cycle, and that the text cannot follow.
std::vector<Problem> findHiddenWaits(std::span<const JavaThread> threads, const Listing& listing);

}  // namespace jdump::hotspot::thread_dump
