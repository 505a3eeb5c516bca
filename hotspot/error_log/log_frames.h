#pragma once

#include "hotspot/error_log/log_text.h"
#include "model/backend.h"
#include "runtime/text/method_pool.h"

namespace jdump::hotspot {

/// Makes one stack of the two lists of frames in a log. It owns the stack's methods.
class LogFrames {
 public:
  /// `isInNative` says that the newest Java frame is a native method's.
  JavaStack read(const LogText& log, bool isInNative);

 private:
  void addJavaFrame(std::string_view line, bool isNative, JavaStack& stack);

  runtime::MethodPool methods_;
};

}  // namespace jdump::hotspot
