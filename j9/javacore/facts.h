#pragma once

#include "j9/javacore/text.h"

// What a javacore says, apart from threads. What it lacks is left out.
namespace jdump::j9::javacore {

/// Without its thread. None for a dump that was only asked for.
std::optional<Crash> crashIn(const Text& text);
backend::ImageFacts processIn(const Text& text);
RuntimeDescription vmIn(const Text& text);
std::optional<std::string> timeIn(const Text& text);
/// Whether the Java release has virtual threads.
bool mayHaveVirtualThreads(const Text& text);
/// Whether the VM had stopped all threads before it looked at them.
bool wasStopped(const Text& text);

}  // namespace jdump::j9::javacore
