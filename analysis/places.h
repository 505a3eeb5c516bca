#pragma once

#include <optional>

#include "jdump/stack.h"

// The frames by which a person would say where a thread is.
namespace jdump::analysis {

/// The newest frame outside the JDK's means of waiting.
std::optional<JavaLocation> waitingPlace(const JavaStack& stack);
/// The newest frame outside the JDK, or else the waiting place.
std::optional<JavaLocation> applicationPlace(const JavaStack& stack);
/// None while it is still initialising the class's superclass.
std::optional<JavaLocation> initializingPlace(const JavaStack& stack, JavaClass type);
/// Where the stack first entered the monitor. It has no line if only the method is known.
std::optional<JavaLocation> lockingPlace(const JavaStack& stack, const JavaObject& monitor);

}  // namespace jdump::analysis
