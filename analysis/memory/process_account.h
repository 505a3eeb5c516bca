#pragma once

#include <span>

#include "analysis/findings/description.h"
#include "jdump/memory.h"

namespace jdump::analysis {

/// The part of a process's memory that matters most, and what to do about it.
struct ProcessAccount {
  MemoryArea::Kind area = MemoryArea::Kind::Other;
  std::uint64_t bytes = 0;
  /// It follows "The process has 310 MiB", and a colon.
  Sentence summary = {};
  std::vector<Sentence> details = {};
  Sentence next = {};
  /// What tells this bug from others.
  std::string signatureName = {};
  std::span<const Holder> holders = {};
  bool countsClasses = false;
  /// It is a fault even in a process that is far from its limit.
  bool isFault = false;
  /// The process is near its limit, or garbage will take it there.
  bool isTight = false;
};

/// None unless the process's size is known.
std::optional<ProcessAccount> accountFor(const MemoryUse& use);

/// "has about 310 MiB of its container's 320 MiB".
Sentence sizeOfProcess(const ProcessSize& size);
/// "50,000 blocks of 4,640 bytes, to which nothing refers".
Sentence describeBlocks(const NativeBlocks& blocks);

}  // namespace jdump::analysis
