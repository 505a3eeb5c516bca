#pragma once

#include "jdump/jdump.h"

namespace jdump::cli {

/// A line of progress on standard error, if that is a terminal. The destructor erases it.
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
