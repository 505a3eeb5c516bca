#pragma once

#include "hotspot/thread_dump/listing.h"

namespace jdump::hotspot::thread_dump {

/// JVMTI's bits, as far as the entry gives them. No text says that a thread is interrupted.
std::optional<ThreadState> stateOf(const Entry& entry);

/// Whether it is waiting for a class's initialisation, which HotSpot calls runnable.
bool awaitsClass(const Entry& entry);
/// Whether it could be waiting for a class's initialisation, in a layout that would not say so.
bool mayAwaitClassUnseen(const Entry& entry);
bool isInObjectWait(const JavaStack& stack);

}  // namespace jdump::hotspot::thread_dump
