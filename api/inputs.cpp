#include "api/inputs.h"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <sys/stat.h>
#include <unistd.h>

#include "hotspot/error_log/reader.h"
#include "j9/javacore/reader.h"
#include "readers/foreign_formats.h"
#include "readers/unpacker.h"
#include "spi/failure.h"
#include "spi/limits.h"

namespace jdump::api {
namespace {

namespace elf = readers::elf;
namespace fs = std::filesystem;

std::optional<DumpKind> kindOf(elf::Bytes file) {
  if (elf::hasMagic(file)) return elf::isCore(file) ? std::optional(DumpKind::Core) : std::nullopt;
  // A tar file shows the text of a log in it, and so does a zip file that only stores it.
  if (elf::asText(readers::clip(file, 257, 5)) == "ustar" ||
      elf::asText(file).starts_with("PK\3\4"))
    return std::nullopt;
  if (hotspot::isErrorLog(elf::asText(file))) return DumpKind::ErrorLog;
  return j9::isJavacore(elf::asText(file)) ? std::optional(DumpKind::Javacore) : std::nullopt;
}

std::optional<std::string> timeOf(std::optional<std::time_t> seconds) {
  std::tm time{};
  if (!seconds || gmtime_r(&*seconds, &time) == nullptr) return std::nullopt;
  return fmt::format("{:%FT%TZ}", time);
}

// A core's headers say how long it is, so that a bomb is not unpacked.
std::uint64_t mostToUnpack(DumpKind kind, elf::Bytes beginning) {
  constexpr std::uint64_t kRoomForSections = 16 << 20;
  if (kind != DumpKind::Core) return spi::limits::kLogSize;
  const elf::Headers headers = elf::readHeaders(beginning, elf::Table::MayBeCut);
  if (headers.fileSize() > spi::limits::kUnpackedSize)
    spi::overLimit("it would unpack to more than {} TiB", spi::limits::kUnpackedSize >> 40);
  return headers.size <= beginning.size() ? headers.fileSize() + kRoomForSections
                                          : spi::limits::kUnpackedSize;
}

class Search {
 public:
  Search(const OpenOptions& options, const InputVisitor& visit)
      : options_(options), visit_(visit) {}

  /// Returns whether to go on.
  bool enter(readers::Unpacker& stream, const Input& outer, std::size_t depth) {
    while (stream.next()) {
      Input input = outer;
      if (!stream.name().empty()) input.member += (input.member.empty() ? "" : "!") + stream.name();
      if (stream.lastWritten()) input.lastWritten = timeOf(stream.lastWritten());
      if (const auto kind = kindOf(stream.beginning())) {
        input.kind = *kind;
        hasFound_ = true;
        if (!visit_(input, [&] { return unpack(stream, input); })) return false;
      } else if (stream.isPacked() && depth < spi::limits::kNestedArchives) {
        readers::Unpacker inner(stream);
        if (!enter(inner, input, depth + 1)) return false;
      } else if (input.member.empty()) {
        lack_ = readers::describeForeignFile(stream.beginning())
                    .value_or(Problem{
                        ProblemKind::Unavailable,
                        "it is not a core dump, nor an hs_err log or a javacore in UTF-8 or ASCII",
                        ""});
      }
      if (depth == 0 && !input.member.empty())
        lack_.message = "the archive holds no core dump, hs_err log or javacore";
    }
    noteDamage(stream, outer);
    return true;
  }

  SearchEnd end() const {
    return {hasFound_ ? std::nullopt : std::optional(damage_.value_or(lack_)), damage_};
  }

 private:
  void noteDamage(const readers::Unpacker& stream, const Input& outer) {
    if (stream.damage() && !damage_ && !hasToldDamage_) {
      damage_ = {
          ProblemKind::Unavailable,
          fmt::format("{} cannot be unpacked{}: {}", outer.member.empty() ? "it" : outer.member,
                      hasFound_ ? " to its end" : "", *stream.damage()),
          "if it is whole, unpack it with its own program and pipe the dump to \"-\""};
    }
  }

  Input unpack(readers::Unpacker& stream, Input input) {
    input.file = stream.unpack(mostToUnpack(input.kind, stream.beginning()), options_.onUnpacked);
    hasToldDamage_ = hasToldDamage_ || stream.damage();
    if (stream.damage())
      input.problems.push_back(
          {ProblemKind::Corrupt, "unpacking broke off: " + *stream.damage(), ""});
    return input;
  }

  const OpenOptions& options_;
  const InputVisitor& visit_;
  bool hasFound_ = false;
  bool hasToldDamage_ = false;
  std::optional<Problem> damage_;
  Problem lack_{ProblemKind::Unavailable, "it is empty", ""};
};

}  // namespace

SearchEnd findInputs(const fs::path& path, const OpenOptions& options, const InputVisitor& visit) {
  const bool isStandardInput = path == "-";
  if (isStandardInput && isatty(STDIN_FILENO) != 0)
    spi::unavailable("standard input is a terminal; pipe the dump into it");
  Input input;
  if (std::error_code ignored; !isStandardInput && !fs::is_fifo(path, ignored)) {
    const auto file = std::make_shared<const readers::MappedFile>(path);
    if (struct stat status{}; stat(path.c_str(), &status) == 0)
      input.lastWritten = timeOf(status.st_mtime);
    if (const auto kind = kindOf(file->bytes())) {
      input.kind = *kind;
      input.file = file;
      visit(input, [&] { return input; });
      return {};
    }
  }
  const readers::Descriptor source(isStandardInput ? dup(STDIN_FILENO)
                                                   : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  readers::Unpacker stream(source);
  Search search(options, visit);
  search.enter(stream, input, 0);
  return search.end();
}

Input mainInput(const fs::path& path, const OpenOptions& options) {
  std::optional<Input> best;
  std::size_t count = 0;
  const SearchEnd end = findInputs(path, options, [&](const Input& input, const auto& fetch) {
    ++count;
    if (!best || (input.kind == DumpKind::Core && best->kind != DumpKind::Core)) best = fetch();
    return true;
  });
  if (end.lack) throw spi::Failure(*end.lack);
  if (end.damage) best->problems.push_back(*end.damage);
  if (count > 1) {
    best->problems.push_back(
        {ProblemKind::Unavailable,
         fmt::format("the archive holds {} dumps, and only {} was read", count, best->member),
         "triage reads them all"});
  }
  return std::move(*best);
}

}  // namespace jdump::api
