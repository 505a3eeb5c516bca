#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "jdump/java_types.h"
#include "jdump/result.h"

namespace jdump {

struct JavaLocation final {
  JavaMethod method;
  /// None in a native method, and where the position is not known.
  std::optional<std::int32_t> bci;
  std::optional<std::int32_t> line;
};

enum class LockRelation {
  Locked,         ///< The frame entered the monitor. A wait() further up may have released it.
  WaitingToLock,  ///< It is blocked on entering, or on entering again at the end of wait().
  WaitingOn,      ///< It is in the object's wait().
  ParkedOn,       ///< It is parked with the object as its blocker.
  Eliminated,     ///< The compiler proved the lock needless.
};

struct FrameLock final {
  LockRelation relation = LockRelation::Locked;
  /// None if the compiler never allocated it, or it cannot be found.
  std::optional<JavaObject> object;
  /// The class of an object that the compiler never allocated.
  std::optional<JavaClass> scalarReplacedClass = {};
  /// The line of the synchronized block, or the first line of a synchronized method.
  std::optional<std::int32_t> line = {};
};

struct LocalVariable final {
  enum class Status {
    Known,
    Null,
    OptimizedOut,    ///< The compiler dropped it, since the method has no more use for it.
    ScalarReplaced,  ///< The compiler never allocated the object.
    /// It reads as zero or null, and so does a value that was dropped before a deoptimisation.
    ZeroOrDropped,
    Unreadable,
    NotRecorded,  ///< The compiler keeps no record of where it is.
  };

  /// The longest text of a String that is shown, in UTF-16 units.
  static constexpr std::size_t kTextLength = 200;

  std::uint32_t slot = 0;
  /// None if the class was compiled without the names of locals.
  std::optional<std::string> name;
  /// As it is declared, such as "long" or "java.lang.String[]".
  std::string type;
  Status status = Status::Known;
  /// The text of a primitive or a String.
  std::optional<std::string> value = {};
  /// The String is longer than its value here.
  bool truncated = false;
  std::optional<JavaObject> object = {};
  std::optional<JavaClass> scalarReplacedClass = {};

  friend bool operator==(const LocalVariable&, const LocalVariable&) = default;
};

/// What a walk of a stack gives besides the Java frames.
struct StackDetail final {
  bool locals = false;
  bool nativeFrames = false;
  /// Picks the methods whose frames have their locals even without `locals`.
  bool (*localsOf)(JavaMethod) = nullptr;
  /// The walk may stop, with StackEnd::Limit, once it has this many Java frames.
  std::size_t mostFrames = SIZE_MAX;
  /// One more method whose frames have their locals.
  std::optional<JavaMethod> localsIn = {};

  bool hasLocalsOf(JavaMethod method) const {
    return locals || localsIn == method || (localsOf != nullptr && localsOf(method));
  }
};

enum class FrameKind { Interpreted, Compiled, Inlined, NativeMethod };

/// Whose machine code a frame runs. For HotSpot, Baseline is C1 and Optimizing is C2.
enum class Tier { Interpreter, NativeWrapper, Baseline, Optimizing };

enum class FrameTrust {
  Exact,         ///< The VM's own metadata describes this very position.
  Approximate,   ///< The thread was running here: the position is the nearest one on record.
  Cfi,           ///< It was found by an unwind table.
  FramePointer,  ///< It was found by the frame pointer, which may have skipped frames.
  Scan,          ///< It was found as a likely return address on the stack.
};

struct StackFrame final {
  JavaLocation location;
  FrameKind kind = FrameKind::Interpreted;
  FrameTrust trust = FrameTrust::Exact;
  Tier tier = Tier::Interpreter;
  bool onStackReplaced = false;
  /// The compiled code has been discarded, and the frame will go on in the interpreter.
  bool deoptimized = false;
  /// A log does not give every frame's.
  std::optional<Address> pc = {};
  /// Newest first.
  std::vector<FrameLock> locks = {};
  /// By slot. None unless they were asked for and the frame's position is exact.
  std::optional<std::vector<LocalVariable>> locals = {};
  /// False if the dump does not say whether the code was compiled, as most thread dumps do not.
  /// Then `tier` means nothing, and `kind` only whether the method is native.
  bool isKindKnown = true;
};

/// Each part is none where the symbols or the debug information do not give it.
struct NativeLocation final {
  /// Demangled.
  std::optional<std::string> function = {};
  std::optional<std::string> file = {};
  std::optional<std::int32_t> line = {};
  bool isInlined = false;
  /// The module's own tables lack the name, so the process could not have known it.
  bool isNamedByDebugFile = false;
};

struct NativeFrame final {
  enum class Kind {
    Function,
    Stub,    ///< Code that the VM generated, and that is no Java method.
    Signal,  ///< The frames above it handle a signal that interrupted those below.
  };

  Kind kind = Kind::Function;
  /// How many Java frames are newer.
  std::size_t position = 0;
  /// A log does not give every frame's.
  std::optional<Address> pc = {};
  std::optional<Address> stackPointer = {};
  FrameTrust trust = FrameTrust::Exact;
  /// The module's path, as the dump has it, and the pc's distance from its base.
  std::optional<std::string> module = {};
  std::optional<Address> offset = {};
  NativeLocation location = {};
  /// Why native frames are missing below this one.
  std::optional<Problem> callerUnknown = {};
  /// The function is part of the VM's code for reporting a fatal error.
  bool reportsError = false;
};

enum class StackEnd { Complete, Unreadable, Corrupt, NoRegisters, Limit };

struct JavaStack final {
  /// Newest first.
  std::vector<StackFrame> frames;
  /// Newest first. Each says where among the Java frames it lies.
  std::vector<NativeFrame> nativeFrames;
  StackEnd end = StackEnd::Complete;
  /// Why the stack ended early, and what else of it is unknown.
  std::vector<Problem> problems;
};

struct StackSection final {
  /// The lowest address.
  Address base = 0;
  std::uint64_t size = 0;
};

}  // namespace jdump
