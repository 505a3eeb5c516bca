#pragma once

#include "spi/instruction.h"

// Where the receiver of a call comes from, as far as one method's bytecodes show that.
namespace jdump::javalib {

enum class ReceiverSource {
  NewObject,   ///< A constructor that takes only constants.
  StaticCall,  ///< Such as Thread.currentThread().
};

/// Whether the receiver of the call at that index comes from such a source in the same method,
/// which does nothing else with it but lock it. The call must have no arguments. Throws if the
/// bytecodes cannot be followed.
bool hasUnsharedReceiver(const spi::MethodCode& code, std::size_t call, ReceiverSource source);

}  // namespace jdump::javalib
