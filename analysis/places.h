#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "jdump/stack.h"

// The frames by which a person would say where a thread is.
namespace jdump::analysis {

using Prefixes = std::initializer_list<std::string_view>;

/// Whether the name of its class begins with one of them.
bool isIn(JavaMethod method, Prefixes prefixes);
/// Without its folder.
std::optional<std::string> moduleName(const NativeFrame& frame);
/// In the C or C++ library.
bool isInSystemLibrary(const NativeFrame& frame);
/// Of the native functions above the Java frames; null if there is none.
const NativeFrame* newestOutsideSystem(const JavaStack& stack);

/// The newest frame outside the JDK's means of waiting.
std::optional<JavaLocation> waitingPlace(const JavaStack& stack);
bool isOfJdk(JavaMethod method);
/// Of one of the best-known frameworks, drivers and languages.
bool isOfFramework(JavaMethod method);

/// The newest frame outside the JDK and the libraries that bridge to native code.
std::optional<JavaLocation> newestApplicationFrame(const JavaStack& stack);
/// That, or else the waiting place.
std::optional<JavaLocation> applicationPlace(const JavaStack& stack);
/// The newest frame outside the JDK and the frameworks. Failing that, the newest outside the JDK,
/// or else the waiting place.
std::optional<JavaLocation> ownPlace(const JavaStack& stack);

/// The oldest frame above Thread's own.
std::optional<JavaLocation> entryPlace(const JavaStack& stack);

/// None while it is still initialising the class's superclass.
std::optional<JavaLocation> initializingPlace(const JavaStack& stack, JavaClass type);
/// Where the stack first entered the monitor. It has no line if only the method is known.
std::optional<JavaLocation> lockingPlace(const JavaStack& stack, const JavaObject& monitor);

}  // namespace jdump::analysis
