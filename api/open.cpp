#include <fmt/chrono.h>

#include <chrono>

#include "hotspot/error_log/reader.h"
#include "hotspot/reader.h"
#include "jdump/jdump.h"
#include "readers/elf.h"
#include "readers/elf_core.h"
#include "readers/mapped_file.h"
#include "spi/crash.h"

namespace jdump {
namespace {

std::unique_ptr<spi::Runtime> readRuntime(spi::Process& process) {
  const hotspot::Reader hotspot;
  for (const spi::RuntimeReader* reader : {&hotspot}) {
    if (auto runtime = reader->read(process)) return runtime;
  }
  spi::unavailable("the core shows no HotSpot VM");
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
  return hotspot::isErrorLog(readers::elf::asText(file)) ? std::optional(DumpKind::ErrorLog)
                                                         : std::nullopt;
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
    const readers::MappedFile file(path);
    const bool isElf = readers::elf::hasMagic(file.bytes());
    if (!isElf && !kindOf(file.bytes()))
      spi::unavailable("it is not a core dump, nor an hs_err log in UTF-8 or ASCII");
    auto dump = std::make_shared<backend::Dump>(
        isElf ? readCore(path, options)
              : hotspot::readErrorLog(readers::elf::asText(file.bytes())));
    if (!dump->time) dump->time = lastWritten(path);
    return Dump(std::move(dump));
  });
}

}  // namespace jdump
