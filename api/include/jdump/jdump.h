#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>
#include <ostream>

#include "jdump/analysis.h"
#include "jdump/dump.h"
#include "jdump/live_jvm.h"
#include "jdump/result.h"

namespace jdump {

struct OpenOptions final {
  /// A copy of the files of the machine, or container, that the process ran in.
  std::optional<std::filesystem::path> sysroot = {};
  /// The root of the JDK or JRE that the process ran.
  std::optional<std::filesystem::path> jdk = {};
  /// Is called with the number of bytes of a dump that have been unpacked so far.
  std::function<void(std::uint64_t)> onUnpacked = {};
  /// Is called while the heap is traced, with the share that is done, and at the end with 1. It is
  /// kept while the Dump lives.
  std::function<void(double)> onTraced = {};
  /// How many threads may go through the heap at once. 0 is one for each processor, up to 8.
  std::size_t threads = 0;
};

// A path may name a pipe, or be "-" for standard input. The dump may be compressed, and in a tar or
// zip file.

/// The kind of dump, by the file's content; none if it is no dump. Fails if the file cannot be
/// read.
Result<std::optional<DumpKind>> identify(const std::filesystem::path& path);

/// Fails only if the file is no dump. A core without a readable JVM opens, with no runtime. Of
/// several dumps in an archive it takes the first core, or else the first log. Of several
/// thread dumps in a log it takes the last.
Result<Dump> open(const std::filesystem::path& path, const OpenOptions& options = {});

/// Is given a dump's path inside its archive, which is empty outside one, and the dump. If a log
/// has several thread dumps, their paths end in "#1", "#2" and so on.
using DumpVisitor = std::function<void(const std::string&, const Result<Dump>&)>;

/// Opens every dump in the file, one after another. A part that cannot be unpacked counts as a dump
/// that fails. If the file holds no dump, returns why.
std::optional<Problem> openEach(const std::filesystem::path& path, const OpenOptions& options,
                                const DumpVisitor& visit);

/// What a slim core is to hold besides threads, stacks and monitors, as the command's options.
struct SlimOptions final {
  bool locals = false;
  bool locks = false;
  bool secrets = false;
  HeapTracing heap = HeapTracing::Auto;
};

/// Writes a core that holds only what the reports read. Returns what the dump lacks.
Result<std::vector<Problem>> slim(const std::filesystem::path& path, std::ostream& out,
                                  const SlimOptions& content = {}, const OpenOptions& options = {});

/// Writes a core that holds only what `use` reads of the dump, and so gives the same answers to the
/// same questions. Returns why it could not.
std::optional<Problem> slim(const std::filesystem::path& path, const OpenOptions& options,
                            SlimDetail detail, const std::function<void(const Dump&)>& use,
                            std::ostream& out);

/// The JVMs that the caller may read, those in containers too, by their pids. It disturbs none.
std::vector<LiveJvm> listJvms();

struct CaptureOptions final {
  /// An ordinary core, for which the stream must be able to seek. Its pause grows with the heap, as
  /// does that for `slim.locks` or HeapTracing::Always. HeapTracing::Auto takes the heap if a
  /// finding needs it, and the pause is likely to be under a second.
  bool whole = false;
  SlimOptions slim = {};
};

/// For how long each stop of all threads lasted. A busy JVM may be stopped more than once.
using Pauses = std::vector<std::chrono::nanoseconds>;

/// Writes a core of a live JVM, which is stopped for a moment and comes to no harm. The calling
/// process gets SIGCHLD for its threads, and must not wait for any child meanwhile.
Result<Pauses> capture(std::int32_t processId, std::ostream& out, const CaptureOptions& wanted = {},
                       const OpenOptions& options = {});
/// Opens such a capture, and leaves no file.
Result<Dump> openProcess(std::int32_t processId, CaptureOptions wanted = {},
                         const OpenOptions& options = {});

}  // namespace jdump
