#include "watch/bounded_capture.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <fstream>

#include "readers/files/mapped_file.h"
#include "readers/live/cgroups.h"
#include "readers/live/whole_core.h"

namespace jdump::watch {
namespace {

namespace live = readers::live;

/// It needs no disk.
Dump openBytes(const std::string& core) {
  const readers::Descriptor file(memfd_create("capture", MFD_CLOEXEC));
  const std::string path = fmt::format("/proc/self/fd/{}", file.number());
  live::requireWritten(std::ofstream(path, std::ios::binary) << core << std::flush);
  return spi::orThrow(open(path, {.threads = 1}));
}

}  // namespace

MemoryBound::MemoryBound() {
  getrlimit(RLIMIT_DATA, &before_);
  const std::uint64_t own =
      1024 * live::numberAfter("\nVmData:", live::readProcFile("/proc/self/status").value_or(""));
  // The limit also counts the stack of the thread that traces, which is hardly touched.
  rlimit stack{};
  getrlimit(RLIMIT_STACK, &stack);
  const std::uint64_t untouched = std::min<std::uint64_t>(stack.rlim_cur, 64 << 20);
  const rlimit bound{std::min(before_.rlim_cur, own + untouched + live::freeMemory() / 4 * 3),
                     before_.rlim_max};
  setrlimit(RLIMIT_DATA, &bound);
}

MemoryBound::~MemoryBound() { setrlimit(RLIMIT_DATA, &before_); }

Capture captureWithinBounds(const live::LiveProcess& process, SlimOptions content, HeapTracing heap,
                            live::Urgency urgency) {
  const MemoryBound bound;
  content.heap = heap;
  std::string core = api::captureWithin(process, content, urgency);
  auto diagnosis = std::make_shared<analysis::Diagnosis>(
      analysis::diagnose(openBytes(core), {.heap = heap, .secrets = content.secrets}));
  return {std::move(core), std::move(diagnosis)};
}

}  // namespace jdump::watch
