#include "readers/live/whole_core.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <system_error>
#include <tuple>

#include "readers/live/mapping_reader.h"

namespace jdump::readers::live {
namespace {

class WholeCoreWriter {
 public:
  WholeCoreWriter(LiveProcess& process, std::ostream& out) : process_(process), out_(out) {}

  std::chrono::nanoseconds write() {
    prepareFile();
    process_.readCpuTimes();
    const auto pause = process_.whileStopped([&](auto stopped) {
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
    requireWritten(out_.flush());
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

  // To give a file new pages takes several times as long as to write over those that it has. So the
  // large mappings get their places, and zeros there, while the process still runs.
  void prepareFile() {
    constexpr std::uint64_t kLargeMapping = 4 << 20;
    constexpr std::uint64_t kRoomForEach = 8 << 10;
    static const std::string kZeros(1 << 20, '\0');
    const std::vector<Mapping> mappings = process_.readMappings();
    headersSize_ = kRoomForEach * (listThreads(process_.id()).size() + mappings.size() / 16 + 16);
    for (const Mapping& mapping : mappings) {
      if (mapping.hasFile || !mapping.isWritable || mapping.range.size() < kLargeMapping ||
          !isWanted(mapping))
        continue;
      for (const spi::AddressRange& run : reader_.ownRunsIn(mapping.range)) {
        for (Address at = run.begin; at < run.end; at += kZeros.size()) {
          writeAt(std::string_view(kZeros).substr(0, run.end - at),
                  contentSize_ + at - mapping.range.begin);
        }
      }
      // A heap may grow before the pause.
      const std::uint64_t room = spi::alignUp(mapping.range.size() / 2 * 3, elf::kPageSize);
      prepared_[mapping.range.begin] = {contentSize_, contentSize_ + room};
      contentSize_ += room;
    }
  }

  void layOut() {
    mappings_ = process_.readMappings();
    // Up to JDK 23, ZGC maps its heap three times.
    std::map<std::tuple<std::string, std::uint64_t, std::uint64_t, std::uint64_t>, std::uint64_t>
        offsetsOfShared;
    for (const Mapping& mapping : mappings_) {
      elf::Segment& segment = segments_.emplace_back(segmentFor(mapping));
      if (!isWanted(mapping)) segment.fileSize = 0;
      segment.offset = contentSize_;
      if (const auto place = prepared_.find(mapping.range.begin);
          place != prepared_.end() && segment.fileSize != 0 &&
          segment.fileSize <= place->second.size() && !mapping.hasFile) {
        segment.offset = place->second.begin;
        toWrite_.push_back(segments_.size() - 1);
        continue;
      }
      if (mapping.isMemoryFile() && segment.fileSize != 0)
        segment.offset =
            offsetsOfShared
                .try_emplace({mapping.path, mapping.inode, mapping.fileOffset, segment.fileSize},
                             contentSize_)
                .first->second;
      if (segment.fileSize == 0 || segment.offset != contentSize_) continue;
      contentSize_ += segment.fileSize;
      toWrite_.push_back(segments_.size() - 1);
    }
    const std::uint64_t needed = process_.coreHeaders(stopped_, mappings_, segments_).size();
    // That is rare, and only makes the zeros lie a little beside their pages.
    headersSize_ = std::max(headersSize_, needed);
    for (elf::Segment& segment : segments_) {
      segment.offset += headersSize_ - needed;
    }
    headersPadding_ = headersSize_ - needed;
  }

  void writeSegments(bool constantOnes) {
    for (const std::size_t i : toWrite_) {
      if (mappings_[i].isConstant() != constantOnes) continue;
      reader_.read(mappings_[i], [&](Address address, std::span<const std::byte> bytes) {
        const std::uint64_t offset =
            segments_[i].offset - headersPadding_ + address - segments_[i].address;
        // As in the kernel's cores, a private page that is no hole was resident.
        mappings_[i].hasFile ? writeUnlessZeros(elf::asText(bytes), offset)
                             : writeAt(elf::asText(bytes), offset);
      });
    }
  }

  void writeUnlessZeros(std::string_view bytes, std::uint64_t offset) {
    constexpr std::size_t kStep = 64 << 10;
    static const std::string kZeros(kStep, '\0');
    for (std::size_t at = 0; at < bytes.size(); at += kStep) {
      const std::string_view part = bytes.substr(at, kStep);
      if (!kZeros.starts_with(part)) writeAt(part, offset + at);
    }
  }

  void writeAt(std::string_view bytes, std::uint64_t offset) {
    requireWritten(out_.seekp(static_cast<std::streamoff>(headersSize_ + offset)) << bytes);
  }

  LiveProcess& process_;
  std::ostream& out_;
  std::vector<spi::AddressRange> notToDump_ = rangesNotToDump(process_.id());
  std::uint64_t filter_ = std::strtoull(
      readProcFile(pathInProc(process_.id(), "coredump_filter")).value_or("").c_str(), nullptr, 16);
  MappingReader reader_{process_.id()};
  StoppedThreads stopped_;
  std::vector<Mapping> mappings_;
  std::vector<elf::Segment> segments_;
  /// The indexes of the segments that have content of their own.
  std::vector<std::size_t> toWrite_;
  /// The offsets of the mappings that have their places before the pause, by their beginnings.
  std::map<Address, spi::AddressRange> prepared_;
  /// The room before the content, and how much of it the headers leave empty.
  std::uint64_t headersSize_ = 0;
  std::uint64_t headersPadding_ = 0;
  std::uint64_t contentSize_ = 0;
};

}  // namespace

void requireWritten(const std::ostream& out) {
  if (!out)
    spi::unavailable("its core cannot be written: {}", std::generic_category().message(errno));
}

std::chrono::nanoseconds writeWholeCore(LiveProcess& process, std::ostream& out) {
  if (out.tellp() < 0)
    throw spi::Failure({ProblemKind::Unavailable,
                        "a whole core cannot go to a pipe, which could keep the process stopped",
                        "name a file with -o"});
  return WholeCoreWriter(process, out).write();
}

}  // namespace jdump::readers::live
