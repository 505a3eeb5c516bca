#pragma once

#include <cstdint>
#include <initializer_list>

namespace jdump {

/// What a frame of a method says of its thread, or a class of its objects. javalib/ knows which
/// have which trait, so that the analysis needs no names of classes.
enum class Trait {
  // Whose code it is.
  OfJdk,
  OfFramework,    ///< One of the best-known frameworks, drivers and languages.
  IsRelocated,    ///< A build has moved the framework's class into another package.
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
  TakesFromQueue,  ///< By its name, in any class.
  TakesWork,       ///< By its name, it waits for the next item, message or client.
  MayAwaitWork,    ///< By its name, a loop may call it to wait for its next turn.
  Delivers,        ///< It writes to a stream, or puts an item into a queue.
  Acquires,        ///< By its name, it gets a lock, a permit or a loan.
  Locks,           ///< It is named lock().
  GetsFromQueue,   ///< By its own name and that of its class.
  OfPool,          ///< By the name of its class.
  Lends,           ///< By the name of its class, it is of a pool of things other than threads.

  // What a thread that is in the method is doing.
  AwaitsWork,
  RunsCoroutines,
  AwaitsNextMessage,  ///< As AwaitsWork, for a thread that reads a connection of its own.
  AwaitsReply,        ///< It runs a JDBC statement or an HTTP request.
  RunsStatement,
  ReportsInterrupt,
  Selects,
  RunsTask,
  RunsRejectedTask,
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
  EndsVm,
  UsesRawMemory,  ///< It reads or writes at an address that its caller gives it.

  // javalib/ can read more from a frame of the method. These follow from its KnownMethods.
  ExplainsWait,
  HasSecret,
  ProducesResult,
  RunsOwnPool,

  // What a class's objects are, as the object on which a thread is parked.
  IsLock,
  IsReleasedByOwner,  ///< Unlike some locks, no other thread can release it.
  IsCondition,
  IsFuture,
  IsOutOfMemoryError,
  IsLatch,

  Count,  ///< No trait, but their number.
};

/// Whose code a method is, by the evidence. Of two frames, the one whose owner comes later in this
/// list is likelier to be the application's.
enum class CodeOwner {
  Jdk,
  KnownLibrary,
  OtherLibrary,  ///< The main class is known, and is of another package and jar.
  Unknown,
  OfMainClass,  ///< Its package begins as the main class's does.
  Deployed,     ///< It is from a jar that the program has loaded with a loader of its own.
  FromFolder,   ///< It is from no jar, as WEB-INF/classes and a build's own classes are.
};

namespace backend {

class Traits {
 public:
  constexpr Traits(std::initializer_list<Trait> traits = {}) {
    for (const Trait trait : traits) {
      bits_ |= bitOf(trait);
    }
  }

  constexpr bool has(Trait trait) const { return (bits_ & bitOf(trait)) != 0; }
  constexpr void add(Traits more) { bits_ |= more.bits_; }

 private:
  static constexpr std::uint64_t bitOf(Trait trait) {
    return std::uint64_t{1} << static_cast<unsigned>(trait);
  }

  std::uint64_t bits_ = 0;
  static_assert(static_cast<unsigned>(Trait::Count) <= 8 * sizeof bits_);
};

}  // namespace backend

}  // namespace jdump
