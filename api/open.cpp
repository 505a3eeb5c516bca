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

}  // namespace jdump
