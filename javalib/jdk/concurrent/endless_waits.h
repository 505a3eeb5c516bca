#pragma once

#include <map>
#include <tuple>

#include "javalib/classfile/receivers.h"
#include "spi/gaps.h"
#include "spi/vm_threads.h"

namespace jdump::javalib {

/// Knows the waits that a program means to last for ever, as to keep a service's process alive.
class EndlessWaits {
 public:
  EndlessWaits(const spi::VmThreads& vm, spi::Gaps& gaps) : vm_(vm), gaps_(gaps) {}

  /// As JavaThread::waitsForEverOnPurpose(). Does not throw.
  bool isInOne(JavaThread thread, const JavaStack& stack) const;

 private:
  /// False if the bytecodes cannot be read.
  bool isUnshared(const JavaLocation& call, JavaMethod callee, ReceiverSource source) const;

  const spi::VmThreads& vm_;
  spi::Gaps& gaps_;
  /// By the method's id and the call's index, since many threads may be at one place.
  mutable std::map<std::tuple<Address, std::int32_t, ReceiverSource>, bool> known_;
};

}  // namespace jdump::javalib
