#pragma once

#include "jdump/jdump.h"

namespace jdump::cli {

/// A line on the terminal, if standard error is one, that goes when this does.
class Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  /// The options, with the unpacking reported here.
  OpenOptions shownFor(OpenOptions options);
  void clear();

 private:
  std::uint64_t shown_ = 0;
};

}  // namespace jdump::cli
