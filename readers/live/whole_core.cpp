#include "readers/live/whole_core.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "readers/files/mapped_file.h"
#include "readers/live/page_copies.h"

namespace jdump::readers::live {
namespace {

class WholeCoreWriter {
 public:
  WholeCoreWriter(LiveProcess& process, std::ostream& out) : process_(process), out_(out) {}

  std::chrono::nanoseconds write() {
    process_.readCpuTimes();
    const auto pause = whileStopped(process_.id(), process_.architecture(), [&](auto stopped) {
      stopped_ = std::move(stopped);
      layOut();
      writeSegments(false);
    });
    process_.readCpuTimes();
    writeSegments(true);
    if (hasEnded(process_.id(), process_.id())) spi::unavailable("it ended during the capture");
    // A hole at the end would leave the file short.
    out_.seekp(static_cast<std::streamoff>(headersSize_ + contentSize_)).put('\0');
    out_.seekp(0) << process_.coreHeaders(stopped_, mappings_, segments_);
    return pause;
  }

 private:
  // Large shared files are left to the process's filter, as the kernel leaves them: they may be the
  // whole of a database.
  bool isWanted(const Mapping& mapping) const {
    constexpr std::uint64_t kLargestSmallFile = 16 << 20;
    constexpr std::uint64_t kSharedFilesBit = 8;
    const bool isLargeSharedFile = mapping.hasFile && mapping.isShared && !mapping.isMemoryFile() &&
                                   mapping.range.size() > kLargestSmallFile;
    return (!isLargeSharedFile || (filter_ & kSharedFilesBit) != 0) &&
           std::ranges::none_of(notToDump_, [&](const spi::AddressRange& range) {
             return range.contains(mapping.range.begin);
           });
  }

  void layOut() {
    mappings_ = process_.readMappings();
    for (const Mapping& mapping : mappings_) {
      elf::Segment& segment = segments_.emplace_back(segmentFor(mapping));
      if (!isWanted(mapping)) segment.fileSize = 0;
      segment.offset = std::exchange(contentSize_, contentSize_ + segment.fileSize);
    }
    headersSize_ = process_.coreHeaders(stopped_, mappings_, segments_).size();
  }

  void writeSegments(bool constantOnes) {
    for (std::size_t i = 0; i < mappings_.size(); ++i) {
      if (mappings_[i].isConstant() != constantOnes) continue;
      const elf::Segment& segment = segments_[i];
      for (std::uint64_t done = 0; done < segment.fileSize && out_; done += buffer_.size()) {
        writePiece(mappings_[i], segment.address + done,
                   std::min(buffer_.size(), segment.fileSize - done), segment.offset + done);
      }
    }
  }

  /// Private memory that is neither resident nor in swap is zeros, and reading it would cost the
  /// process page tables.
  std::vector<bool> pagesInUse(const Mapping& mapping, Address address, std::size_t count) const {
    constexpr std::uint64_t kResidentOrSwapped = 3ULL << 62;
    std::vector<bool> used(count, true);
    std::vector<std::uint64_t> entries(count);
    const std::size_t size = count * sizeof entries[0];
    const auto offset = static_cast<off_t>(address / pageSize_ * sizeof entries[0]);
    if (mapping.hasFile || mapping.isShared || mapping.isExecutable ||
        std::cmp_not_equal(pread(pageMap_.number(), entries.data(), size, offset), size))
      return used;
    std::transform(entries.begin(), entries.end(), used.begin(),
                   [](std::uint64_t entry) { return (entry & kResidentOrSwapped) != 0; });
    return used;
  }

  void writePiece(const Mapping& mapping, Address address, std::size_t size, std::uint64_t offset) {
    const std::vector<bool> used = pagesInUse(mapping, address, size / pageSize_);
    for (auto first = used.begin(); (first = std::find(first, used.end(), true)) != used.end();) {
      const auto end = std::find(first, used.end(), false);
      const std::size_t skipped = static_cast<std::size_t>(first - used.begin()) * pageSize_;
      const std::span room(buffer_.data(), static_cast<std::size_t>(end - first) * pageSize_);
      const std::size_t copied = copyFrom(process_.id(), address + skipped, room);
      writeUnlessZeros(elf::asText(room.first(copied)), offset + skipped);
      // A page that cannot be read, as past the end of its file, is left as zeros.
      first = std::min(end, first + static_cast<std::ptrdiff_t>(copied / pageSize_ + 1));
    }
  }

  void writeUnlessZeros(std::string_view bytes, std::uint64_t offset) {
    constexpr std::size_t kStep = 64 << 10;
    static const std::string kZeros(kStep, '\0');
    for (std::size_t at = 0; at < bytes.size(); at += kStep) {
      const std::string_view part = bytes.substr(at, kStep);
      if (!kZeros.starts_with(part))
        out_.seekp(static_cast<std::streamoff>(headersSize_ + offset + at)) << part;
    }
  }

  LiveProcess& process_;
  std::ostream& out_;
  std::size_t pageSize_ = static_cast<std::size_t>(getpagesize());
  std::vector<spi::AddressRange> notToDump_ = rangesNotToDump(process_.id());
  std::uint64_t filter_ = std::strtoull(
      readProcFile(pathInProc(process_.id(), "coredump_filter")).value_or("").c_str(), nullptr, 16);
  Descriptor pageMap_{open(pathInProc(process_.id(), "pagemap").c_str(), O_RDONLY | O_CLOEXEC)};
  std::vector<std::byte> buffer_ = std::vector<std::byte>(1 << 20);
  StoppedThreads stopped_;
  std::vector<Mapping> mappings_;
  std::vector<elf::Segment> segments_;
  std::uint64_t headersSize_ = 0;
  std::uint64_t contentSize_ = 0;
};

}  // namespace

std::chrono::nanoseconds writeWholeCore(LiveProcess& process, std::ostream& out) {
  if (out.tellp() < 0)
    throw spi::Failure({ProblemKind::Unavailable,
                        "a whole core cannot go to a pipe, which could keep the process stopped",
                        "name a file with -o"});
  return WholeCoreWriter(process, out).write();
}

}  // namespace jdump::readers::live
