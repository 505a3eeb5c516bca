#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hotspot/error_log/log_text.h"
#include "model/backend.h"

// What a log says, apart from frames. What it lacks is left out.
namespace jdump::hotspot {

/// The crash's thread is left unset.
Crash crashIn(const LogText& log);
backend::ImageFacts processIn(const LogText& log);
RuntimeDescription vmIn(const LogText& log);
std::optional<std::string> timeIn(const LogText& log);

struct LoggedThread {
  backend::ThreadFacts facts;
  bool isCurrent = false;
  bool isInNative = false;
};

/// Exactly one of the threads is the current one, on which the error came about.
std::vector<LoggedThread> threadsIn(const LogText& log);

}  // namespace jdump::hotspot
