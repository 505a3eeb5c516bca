#pragma once

#include <chrono>

#include "jdump/jdump.h"

namespace jdump::api {

/// For how long each stop of all threads lasted. A busy JVM may be stopped twice.
using Pauses = std::vector<std::chrono::nanoseconds>;

/// Writes a slim core of a live JVM, with what `use` reads. `use` is called several times.
Result<Pauses> captureSlim(std::int32_t processId, const OpenOptions& options, bool locals,
                           bool secrets, const std::function<void(const Dump&)>& use,
                           std::ostream& out);
/// Writes an ordinary core. `out` must be able to seek.
Result<Pauses> captureWhole(std::int32_t processId, std::ostream& out);

/// The options with which to find that process's own files, unless they say where to look.
OpenOptions withFilesOf(std::int32_t processId, OpenOptions options);

}  // namespace jdump::api
