#include <fmt/chrono.h>

#include <chrono>

#include "hotspot/error_log/reader.h"
#include "hotspot/reader.h"
#include "j9/javacore/reader.h"
#include "j9/reader.h"
#include "jdump/jdump.h"
#include "readers/elf.h"
#include "readers/elf_core.h"
#include "readers/mapped_file.h"
#include "spi/crash.h"

namespace jdump {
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

Problem truncation(std::uint64_t missingBytes) {
  return {ProblemKind::Unavailable,
          fmt::format("the core is truncated: its last {} bytes are missing", missingBytes),
          "cores are cut by ulimit -c, by systemd-coredump's size limits, or by a full disk"};
}

backend::Dump readCore(const std::filesystem::path& path, const OpenOptions& options) {
  auto process = readers::openElfCore(path, {options.sysroot, options.jdk});
  backend::Dump dump;
  if (process->facts().isTruncated)
    dump.problems.push_back(truncation(process->facts().missingBytes));
  std::unique_ptr<spi::Runtime> runtime;
  try {
    runtime = readRuntime(*process);
    const auto problems = runtime->problems();
    dump.problems.insert(dump.problems.end(), problems.begin(), problems.end());
  } catch (const spi::Failure& failure) {
    dump.problems.push_back(failure.problem());
  }
  process->threads.enrol(
      runtime ? runtime->threads() : std::span<const JavaThread>(),
      [&](const ImageThread& thread) { return runtime ? runtime->nameOf(thread) : std::nullopt; });
  dump.nativeThreads.assign(process->threads.nativeThreads().begin(),
                            process->threads.nativeThreads().end());
  dump.crash = spi::findCrash(*process, runtime.get());
  dump.image = std::move(process);
  dump.runtime = std::move(runtime);
  return dump;
}

std::optional<DumpKind> kindOf(readers::elf::Bytes file) {
  if (readers::elf::hasMagic(file))
    return readers::elf::isCore(file) ? std::optional(DumpKind::Core) : std::nullopt;
  const std::string_view text = readers::elf::asText(file);
  if (hotspot::isErrorLog(text)) return DumpKind::ErrorLog;
  return j9::isJavacore(text) ? std::optional(DumpKind::Javacore) : std::nullopt;
}

backend::Dump readDump(const std::filesystem::path& path, const OpenOptions& options) {
  const readers::MappedFile file(path);
  if (readers::elf::hasMagic(file.bytes())) return readCore(path, options);
  const auto kind = kindOf(file.bytes());
  if (!kind)
    spi::unavailable("it is not a core dump, nor an hs_err log or a javacore in UTF-8 or ASCII");
  const std::string_view text = readers::elf::asText(file.bytes());
  return kind == DumpKind::ErrorLog ? hotspot::readErrorLog(text) : j9::readJavacore(text);
}

std::optional<std::string> lastWritten(const std::filesystem::path& path) {
  std::error_code error;
  const auto time = std::chrono::file_clock::to_sys(last_write_time(path, error));
  if (error) return std::nullopt;
  return fmt::format("{:%FT%TZ}", fmt::gmtime(std::chrono::system_clock::to_time_t(time)));
}

}  // namespace

Result<std::optional<DumpKind>> identify(const std::filesystem::path& path) {
  return spi::attempt([&] { return kindOf(readers::MappedFile(path).bytes()); });
}

Result<Dump> open(const std::filesystem::path& path, const OpenOptions& options) {
  return spi::attempt([&] {
    auto dump = std::make_shared<backend::Dump>(readDump(path, options));
    if (!dump->time) dump->time = lastWritten(path);
    return Dump(std::move(dump));
  });
}

}  // namespace jdump
