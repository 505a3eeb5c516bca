#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "spi/memory.h"

// The parts of 64-bit little-endian ELF that cores and modules share. LLVM's own readers are
// not used here, since they refuse or overrun a file that is cut short.
namespace jdump::readers::elf {

using Bytes = std::span<const std::byte>;

constexpr std::size_t kPageSize = 4096;

struct Segment {
  std::uint32_t type = 0;
  bool writable = false;
  std::uint64_t offset = 0;
  std::uint64_t address = 0;
  std::uint64_t fileSize = 0;
  std::uint64_t memorySize = 0;
  bool readable = true;
};

struct Headers {
  /// How long the file is when whole, but for its sections.
  std::uint64_t fileSize() const;
  /// Whether the loader maps the file's first page once more, that far above the first time. lld
  /// does not pad segments in the file, so in a small library all of them begin on that page.
  bool repeatsFirstPageAt(std::uint64_t distance) const;
  std::uint16_t type = 0;
  std::uint16_t machine = 0;
  std::vector<Segment> segments;
  /// Where the ELF header and the program headers end.
  std::uint64_t size = 0;
};

struct Note {
  std::string_view owner;
  std::uint32_t type = 0;
  Bytes content;
};

/// With MayBeCut, a truncated table of segments gives the segments that are left, and a `size`
/// beyond the end of the file.
enum class Table { MustBeWhole, MayBeCut };

bool hasMagic(Bytes file);
bool beginsAt(const spi::Memory& memory, Address address);
/// For a file that has the magic. A file that is too short to tell counts as a core.
bool isCore(Bytes file);
/// Throws Failure, whose message is the bare cause.
Headers readHeaders(Bytes file, Table table = Table::MustBeWhole);
/// The notes that are whole.
std::vector<Note> readNotes(Bytes segment);
/// In hexadecimal. `contentOf` gives the bytes of a segment, from a file or from memory.
std::optional<std::string> buildId(
    const Headers& headers, const std::function<std::vector<std::byte>(const Segment&)>& contentOf);

std::string_view asText(Bytes bytes);
/// Such as "AArch64".
std::string nameOfMachine(std::uint16_t elfMachine);

}  // namespace jdump::readers::elf
