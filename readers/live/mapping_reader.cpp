#include "readers/live/mapping_reader.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "readers/live/page_copies.h"
#include "util/text.h"

namespace jdump::readers::live {
namespace {

/// Whether its file is only memory, whose pages come into being when they are read.
bool isSharedMemory(const Mapping& mapping) {
  return util::startsWithAny(mapping.path,
                             {"/dev/zero", "/dev/shm/", "/memfd:", "/SYSV", "/anon_hugepage"});
}

/// -1 unless the path leads to the mapping's own file. To open a device could disturb it.
int openIfMapped(const std::string& path, const Mapping& mapping) {
  struct stat file {};
  const bool isSame =
      stat(path.c_str(), &file) == 0 && S_ISREG(file.st_mode) && file.st_ino == mapping.inode;
  return isSame ? open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
}

// "map_files" takes a privilege. Without it, a file that has no name can still be opened if the
// process has kept its descriptor, as ZGC does for its heap.
int openFileOf(TaskId process, const Mapping& mapping) {
  for (const std::string& name :
       {fmt::format("map_files/{:x}-{:x}", mapping.range.begin, mapping.range.end),
        "root" + mapping.path}) {
    if (const int file = openIfMapped(pathInProc(process, name), mapping); file >= 0) return file;
  }
  if (const int file = openIfMapped(mapping.path, mapping); file >= 0) return file;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(pathInProc(process, "fd"), error), end;
       !error && entry != end; entry.increment(error)) {
    std::error_code ignored;
    if (std::filesystem::read_symlink(entry->path(), ignored) != mapping.path) continue;
    if (const int file = openIfMapped(entry->path(), mapping); file >= 0) return file;
  }
  return -1;
}

}  // namespace

MappingReader::MappingReader(TaskId process)
    : process_(process),
      pageSize_(static_cast<std::size_t>(getpagesize())),
      pageMap_(open(pathInProc(process, "pagemap").c_str(), O_RDONLY | O_CLOEXEC)) {}

const Descriptor* MappingReader::fileOf(const Mapping& mapping) {
  if (!mapping.hasFile) return nullptr;
  if (const std::pair name(mapping.path, mapping.inode); name != lastFileName_) {
    lastFileName_ = name;
    lastFile_.reset();
    if (const int file = openFileOf(process_, mapping); file >= 0) lastFile_.emplace(file);
  }
  return lastFile_ ? &*lastFile_ : nullptr;
}

std::vector<bool> MappingReader::ownPagesIn(spi::AddressRange range) const {
  constexpr std::uint64_t kResidentOrSwapped = 3ULL << 62;
  std::vector<std::uint64_t> entries(range.size() / pageSize_);
  const std::size_t size = entries.size() * sizeof entries[0];
  const auto offset = static_cast<off_t>(range.begin / pageSize_ * sizeof entries[0]);
  std::vector<bool> isOwn(entries.size(), true);
  if (std::cmp_equal(pread(pageMap_.number(), entries.data(), size, offset), size))
    std::transform(entries.begin(), entries.end(), isOwn.begin(),
                   [](std::uint64_t entry) { return (entry & kResidentOrSwapped) != 0; });
  return isOwn;
}

void MappingReader::readFromProcess(spi::AddressRange range, const Visitor& visit) {
  while (range.begin < range.end) {
    const auto room = std::span(buffer_).first(std::min(buffer_.size(), range.size()));
    const std::size_t copied = copyFrom(process_, range.begin, room);
    visit(range.begin, room.first(copied));
    // A page that cannot be read, as past the end of its file, is passed over.
    range.begin += copied < room.size() ? copied + pageSize_ : copied;
  }
}

void MappingReader::readFromFile(const Descriptor& file, const Mapping& mapping,
                                 spi::AddressRange range, const Visitor& visit) {
  const Address fileStart = mapping.range.begin - mapping.fileOffset;
  while (range.begin < range.end) {
    const off_t data = lseek(file.number(), static_cast<off_t>(range.begin - fileStart), SEEK_DATA);
    if (data < 0 && errno == ENXIO) return;
    if (data >= 0) range.begin = fileStart + static_cast<Address>(data);
    if (range.begin >= range.end) return;
    const ssize_t size =
        pread(file.number(), buffer_.data(), std::min(buffer_.size(), range.size()),
              static_cast<off_t>(range.begin - fileStart));
    if (size < 0) return readFromProcess(range, visit);
    if (size == 0) return;
    visit(range.begin, std::span(buffer_).first(static_cast<std::size_t>(size)));
    range.begin += static_cast<Address>(size);
  }
}

void MappingReader::read(const Mapping& mapping, const Visitor& visit) {
  const Descriptor* file = fileOf(mapping);
  if (file != nullptr && mapping.isShared)
    return readFromFile(*file, mapping, mapping.range, visit);
  const bool mayHaveContent = mapping.hasFile ? !isSharedMemory(mapping) : mapping.path == "[vdso]";
  // Only the process can give those pages then, and Linux takes them back when it needs room.
  if (file == nullptr && mayHaveContent) return readFromProcess(mapping.range, visit);

  Address done = mapping.range.begin;
  for (const spi::AddressRange& run : ownRunsIn(mapping.range)) {
    if (file != nullptr) readFromFile(*file, mapping, {done, run.begin}, visit);
    readFromProcess(run, visit);
    done = run.end;
  }
  if (file != nullptr) readFromFile(*file, mapping, {done, mapping.range.end}, visit);
}

std::vector<spi::AddressRange> MappingReader::ownRunsIn(spi::AddressRange range) const {
  constexpr Address kStep = 64 << 20;
  std::vector<spi::AddressRange> runs;
  for (Address at = range.begin; at < range.end;) {
    for (const bool isOwn : ownPagesIn({at, std::min(at + kStep, range.end)})) {
      if (isOwn && (runs.empty() || runs.back().end != at)) runs.push_back({at, at});
      at += pageSize_;
      if (isOwn) runs.back().end = at;
    }
  }
  return runs;
}

}  // namespace jdump::readers::live
