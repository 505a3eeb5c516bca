#include "api/reading.h"

#include "hotspot/error_log/reader.h"
#include "hotspot/reader.h"
#include "j9/javacore/reader.h"
#include "j9/reader.h"
#include "spi/crash.h"

namespace jdump::api {
namespace {

std::unique_ptr<spi::Runtime> readRuntime(spi::Process& process) {
  // OpenJ9 has a libjvm.so too, so it is asked first.
  const j9::Reader j9;
  const hotspot::Reader hotspot;
  for (const spi::RuntimeReader* reader :
       std::initializer_list<const spi::RuntimeReader*>{&j9, &hotspot}) {
    if (auto runtime = reader->read(process)) return runtime;
  }
  spi::unavailable("the core shows no HotSpot or OpenJ9 VM");
}

Problem truncation(const backend::ImageFacts& core) {
  return {ProblemKind::Unavailable,
          fmt::format("the core is truncated: its last {} bytes are missing{}", core.missingBytes,
                      core.threads.empty() ? ", and the threads' registers with them" : ""),
          "cores are cut by ulimit -c, by systemd-coredump's size limits, or by a full disk"};
}

}  // namespace

std::shared_ptr<backend::Dump> readCore(const Input& input, std::unique_ptr<readers::Core> core) {
  auto dump = std::make_shared<backend::Dump>();
  const readers::SlimContents* slim = core->slimContents();
  dump->time = slim != nullptr ? slim->time : input.lastWritten;
  if (slim != nullptr) dump->slimDetail = slim->detail;
  dump->problems = input.problems;
  if (core->facts().isTruncated) dump->problems.push_back(truncation(core->facts()));
  std::unique_ptr<spi::Runtime> runtime;
  spi::noteFailure(dump->problems, [&] {
    runtime = readRuntime(*core);
    const auto problems = runtime->problems();
    dump->problems.insert(dump->problems.end(), problems.begin(), problems.end());
  });
  core->threads.enrol(
      runtime ? runtime->threads() : std::span<const JavaThread>(),
      [&](const ImageThread& thread) { return runtime ? runtime->nameOf(thread) : std::nullopt; });
  dump->nativeThreads.assign(core->threads.nativeThreads().begin(),
                             core->threads.nativeThreads().end());
  dump->crash = spi::findCrash(*core, runtime.get());
  dump->image = std::move(core);
  dump->runtime = std::move(runtime);
  return dump;
}

std::shared_ptr<backend::Dump> readDump(const Input& input, const OpenOptions& options) {
  if (input.kind == DumpKind::Core)
    return readCore(input, readers::Core::open(input.file, {options.sysroot, options.jdk}));
  const std::string_view text = readers::elf::asText(input.file->bytes());
  auto dump = std::make_shared<backend::Dump>(
      input.kind == DumpKind::ErrorLog ? hotspot::readErrorLog(text) : j9::readJavacore(text));
  if (!dump->time) dump->time = input.lastWritten;
  dump->problems.insert(dump->problems.begin(), input.problems.begin(), input.problems.end());
  return dump;
}

}  // namespace jdump::api
