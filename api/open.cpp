#include "api/dump_loader.h"
#include "spi/failure.h"

namespace jdump {

Result<std::optional<DumpKind>> identify(const std::filesystem::path& path) {
  return spi::attempt([&] {
    std::optional<DumpKind> kind;
    const api::SearchOutcome outcome =
        api::findInputs(path, {}, [&](const api::Input& input, const auto& /*fetch*/) {
          kind = input.format.kind;
          return false;
        });
    if (!kind && outcome.damage) throw spi::Failure(*outcome.damage);
    return kind;
  });
}

Result<Dump> open(const std::filesystem::path& path, const OpenOptions& options) {
  return spi::attempt([&] { return Dump(api::readDump(api::mainInput(path, options), options)); });
}

std::optional<Problem> openEach(const std::filesystem::path& path, const OpenOptions& options,
                                const DumpVisitor& visit) {
  const auto outcome = spi::attempt([&] {
    return api::findInputs(path, options, [&](const api::Input& input, const auto& fetch) {
      const Result<api::Input> fetched = spi::attempt(fetch);
      fetched ? api::readEachDump(*fetched, options, visit)
              : visit(input.member, fetched.problem());
      return true;
    });
  });
  if (!outcome) return outcome.problem();
  if (outcome->damage && !outcome->whyNone) visit("", *outcome->damage);
  return outcome->whyNone;
}

// The core is read twice. The first reading does the searches, so that the second, whose reads are
// recorded, touches only what they found.
std::optional<Problem> slim(const std::filesystem::path& path, const OpenOptions& options,
                            SlimDetail detail, const std::function<void(const Dump&)>& use,
                            std::ostream& out) {
  try {
    const api::Input input = api::mainInput(path, options);
    if (!input.format.hasMemory) spi::unavailable("it is a log, and only a core can be slimmed");
    const auto read = [&](const readers::Lookups* lookups, const backend::Runtime* twin) {
      auto core = readers::Core::open(input.file, {options.sysroot, options.jdk}, lookups);
      const readers::Core* view = core.get();
      runtime::TraceOptions tracing = api::tracingFor(options);
      tracing.twin = twin;
      return std::pair(view, api::readCore(input, std::move(core), tracing));
    };
    const auto [searched, first] = read(nullptr, nullptr);
    const SlimDetail had = first->slimDetail.value_or(detail);
    detail = {.locals = detail.locals && had.locals, .locks = detail.locks && had.locks};
    if (first->runtime) static_cast<void>(first->runtime->health());
    if (detail.locks && first->runtime) static_cast<void>(first->runtime->ownedSynchronizers());
    const auto [recorded, second] = read(&searched->lookups(), first->runtime.get());
    use(Dump(second));
    recorded->writeSlim(detail, second->time, out);
    return std::nullopt;
  } catch (const spi::Failure& failure) {
    return failure.problem();
  }
}

}  // namespace jdump
