#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "jdump/result.h"

// What a dump shows of why a process crashed. All of it is plain data, and none is the program's.
namespace jdump {

struct FaultingInstruction final {
  enum class Action {
    Other,
    Read,
    Write,
    Jump,  ///< It is a call or a jump through a pointer in memory.
    Divide,
    Trap,  ///< It is there to raise a signal.
  };

  /// In the processor's assembly language. On AArch64 it is only the instruction's word.
  std::string text;
  Action action = Action::Other;
  /// For a read or a write: how many bytes, where, and the register that has the pointer.
  std::uint32_t size = 0;
  std::optional<Address> address = {};
  std::string baseRegister = {};
  std::optional<Address> base = {};
  /// The extension that it needs, such as "AVX512_FP16". Empty if every processor has it.
  std::string extension = {};
  std::optional<std::int64_t> divisor = {};
};

/// What the address of a fault is.
struct FaultPlace final {
  enum class Kind {
    Unknown,
    Null,
    Poison,     ///< The pointer is a pattern with which freed or new memory is filled.
    Text,       ///< The pointer's bytes are printable characters.
    Truncated,  ///< The pointer is the low half of `intended`.
    BitFlip,    ///< The pointer is one bit away from `intended`.
    InFile,
    ReadOnly,
    Data,        ///< It can be read and written.
    Reserved,    ///< It is mapped with no access.
    PastEnd,     ///< It is `offset` bytes past the end of a mapping.
    FreedBlock,  ///< It is not mapped, and the pointer is where malloc() begins a large block.
    Unmapped,
  };

  Kind kind = Kind::Unknown;
  Address address = 0;
  /// The mapping's file, if it has one; how far into the file or else the mapping the address is;
  /// and where the mapping ends, counted in the same way.
  std::string path = {};
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  Address intended = 0;
};

/// A `long` field with an address, of an object that the crashed thread's newest frames have.
struct NativeHandle final {
  enum class State { Unknown, InUse, Freed, Unmapped };

  std::string className;
  std::string field;
  Address value = 0;
  /// For a buffer, a segment, or a block of malloc() that is in use.
  std::optional<std::uint64_t> length = {};
  /// What says that the object was closed, such as "its field closed is true". Empty if nothing
  /// does.
  std::string closedBy = {};
  /// Of the memory at that address.
  State state = State::Unknown;
  /// The address of the fault is in that memory or near it, or was worked out from it.
  bool hasFaultAddress = false;
};

/// A block of malloc() that is to blame for its failure.
struct DamagedBlock final {
  enum class Kind {
    Overrun,  ///< The header after it has been overwritten.
    Freed,    ///< It is free, and the thread had passed it on.
  };

  Kind kind;
  Address address = 0;
  /// What the program may use of it.
  std::uint64_t size = 0;
  /// What was written past it is text.
  bool isText = false;
  /// The newest native function whose frame has its address. Empty if there is none.
  std::string usedIn = {};
};

/// One of the system's limits, as a log gives it.
struct SystemLimit final {
  enum class Kind {
    Mappings,
    Threads,
    Addresses,
    Data,
    Container,
    PagingFile,
    Machine,
    Overcommit
  };

  Kind kind;
  /// The first two kinds count things, and the others bytes.
  std::uint64_t used = 0;
  std::uint64_t limit = 0;
};

struct CrashEvidence final {
  std::optional<FaultingInstruction> instruction = {};
  std::optional<FaultPlace> place = {};
  std::optional<NativeHandle> handle = {};
  std::optional<DamagedBlock> block = {};
  /// Only for a lack of native memory.
  std::vector<SystemLimit> limits = {};
  /// The class of an exception that the thread had pending, or had just thrown.
  std::string exception = {};
  /// The name of another thread whose JNIEnv this one was passing to the VM.
  std::string ownerOfEnv = {};
  /// The last native library that the VM had unloaded.
  std::string unloadedLibrary = {};
  bool isVmExiting = false;
};

}  // namespace jdump
