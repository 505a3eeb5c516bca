#pragma once

#include <cstdint>
#include <initializer_list>

#include "jdump/java_types.h"

namespace jdump {

/// What a frame of a method says of its thread. javalib/ knows which methods have which trait, so
/// that the analysis needs no names of classes.
enum class Trait {
  // Whose code it is.
  OfJdk,
  OfFramework,    ///< One of the best-known frameworks, drivers and languages.
  OfProxy,        ///< A class that java.lang.reflect.Proxy or a library made at run time.
  OfTestRunner,   ///< JUnit or TestNG.
  OfThreadClass,  ///< What lies below a thread's own first method.
  OfCoreLibrary,  ///< The language's own classes, its collections and its locks.
  /// Signatures pass over the method. To change which methods have this trait, raise
  /// kSignatureVersion.
  SkippedBySignatures,

  // What the method is used for.
  Waiting,
  Networking,
  Reflection,
  MethodHandles,

  // What a thread that is in the method is doing.
  AwaitsWork,
  AwaitsNextMessage,  ///< As AwaitsWork, for a thread that reads a connection of its own.
  Selects,
  RunsTask,
  RunsExecutorLoop,  ///< Its receiver is a ThreadPoolExecutor, or a copy of that class.
  RunsShutdownHooks,
  Sleeps,
  WaitsOnObject,
  AwaitsCollector,  ///< The VM itself ends the wait, when it has found garbage.
  AwaitsTasks,      ///< The wait is on an object to which the tasks that can end it refer.
  RunsEventLoop,
  /// Calls that block on the same object may wait for different things, by their arguments.
  WaitsByArgument,
  RunsCleanup,  ///< It runs a finalizer or a cleaner, for which all others queue.

  // javalib/ can read more from a frame of the method. These follow from its KnownMethods.
  ExplainsWait,
  HasSecret,
  ProducesResult,
  RunsOwnPool,

  Count,  ///< No trait, but their number.
};

namespace backend {

class MethodTraits {
 public:
  constexpr MethodTraits(std::initializer_list<Trait> traits = {}) {
    for (const Trait trait : traits) {
      bits_ |= bitOf(trait);
    }
  }

  constexpr bool has(Trait trait) const { return (bits_ & bitOf(trait)) != 0; }
  constexpr void add(MethodTraits more) { bits_ |= more.bits_; }

 private:
  static constexpr std::uint32_t bitOf(Trait trait) { return 1U << static_cast<unsigned>(trait); }

  std::uint32_t bits_ = 0;
  static_assert(static_cast<unsigned>(Trait::Count) <= 8 * sizeof bits_);
};

}  // namespace backend

inline bool hasTrait(JavaMethod method, Trait trait) { return method.traits().has(trait); }

}  // namespace jdump
