#include "readers/files/mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "spi/failure.h"

namespace jdump::readers {
namespace {

[[noreturn]] void failWithErrno() {
  spi::unavailable("{}", std::generic_category().message(errno));
}

// Checked before it is opened, since a path from a core may name a device or a pipe.
int openRegular(const std::filesystem::path& path) {
  std::error_code error;
  const auto status = std::filesystem::status(path, error);
  if (error) spi::unavailable("{}", error.message());
  if (is_directory(status)) spi::unavailable("it is a directory");
  if (!is_regular_file(status)) spi::unavailable("it is not a regular file");
  return open(path.c_str(), O_RDONLY | O_CLOEXEC);
}

}  // namespace

Descriptor::Descriptor(int number) : number_(number) {
  if (number < 0) failWithErrno();
}

Descriptor::~Descriptor() { close(number_); }

MappedFile::MappedFile(const std::filesystem::path& path)
    : MappedFile(Descriptor(openRegular(path))) {}

MappedFile::MappedFile(const Descriptor& file) {
  const off_t end = lseek(file.number(), 0, SEEK_END);
  if (end <= 0) spi::unavailable("the file is empty");
  const auto size = static_cast<std::size_t>(end);
  void* mapped = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.number(), 0);
  if (mapped == MAP_FAILED) failWithErrno();
  bytes_ = {static_cast<std::byte*>(mapped), size};
  constexpr off_t kBlockSize = 512;
  struct stat status {};
  if (fstat(file.number(), &status) == 0 && status.st_blocks * kBlockSize < end)
    sparseFile_.emplace(fcntl(file.number(), F_DUPFD_CLOEXEC, 0));
}

std::optional<std::vector<spi::AddressRange>> MappedFile::rangesWithData() const {
  if (!sparseFile_) return std::nullopt;
  std::vector<spi::AddressRange> ranges;
  for (off_t begin = 0, end = 0; (begin = lseek(sparseFile_->number(), end, SEEK_DATA)) >= 0;) {
    end = lseek(sparseFile_->number(), begin, SEEK_HOLE);
    if (end <= begin) break;
    ranges.push_back({static_cast<Address>(begin), static_cast<Address>(end)});
  }
  // Some file systems keep holes, and cannot say where they are.
  const bool showsHoles = errno == ENXIO && spi::totalSize(ranges) < bytes_.size();
  return showsHoles ? std::optional(ranges) : std::nullopt;
}

MappedFile::~MappedFile() { munmap(bytes_.data(), bytes_.size()); }

std::span<const std::byte> clip(std::span<const std::byte> bytes, std::uint64_t offset,
                                std::uint64_t size) {
  if (offset >= bytes.size()) return {};
  return bytes.subspan(offset, std::min(size, bytes.size() - offset));
}

}  // namespace jdump::readers
