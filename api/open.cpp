#include "hotspot/reader.h"
#include "jdump/jdump.h"
#include "readers/elf_core.h"

namespace jdump {
namespace {

std::unique_ptr<backend::Runtime> readRuntime(spi::Process& process) {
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

}  // namespace

Result<Dump> open(const std::filesystem::path& path, const OpenOptions& options) {
  auto opened = spi::attempt([&] {
    return readers::openElfCore(path, {options.sysroot, options.jdk});
  });
  if (!opened) return opened.problem();
  auto process = *std::move(opened);

  auto dump = std::make_shared<backend::Dump>();
  if (const std::uint64_t missing = process->facts().missingBytes; missing != 0) {
    dump->problems.push_back(truncation(missing));
  }
  try {
    dump->runtime = readRuntime(*process);
    const auto problems = dump->runtime->problems();
    dump->problems.insert(dump->problems.end(), problems.begin(), problems.end());
  } catch (const spi::Failure& failure) {
    dump->problems.push_back(failure.problem());
  }
  dump->image = std::move(process);
  return Dump(std::move(dump));
}

}  // namespace jdump
