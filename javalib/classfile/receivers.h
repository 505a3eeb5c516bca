#pragma once

#include "spi/instruction.h"

// Where the receiver of a call comes from, as far as one method's bytecodes show that.
namespace jdump::javalib {

enum class ReceiverSource {
  NewObject,   ///< A constructor that takes only constants.
  StaticCall,  ///< Such as Thread.currentThread().
};

struct CallSite {
  /// The index of its bytecode.
  std::size_t bci = 0;
  /// Besides the receiver.
  std::size_t arguments = 0;
};

/// Whether the call's receiver comes from such a source in the same method, which does nothing else
/// with it but lock it. False too unless its arguments are constants. Throws if the bytecodes
/// cannot be followed.
bool hasUnsharedReceiver(const spi::MethodCode& code, CallSite call, ReceiverSource source);

}  // namespace jdump::javalib
