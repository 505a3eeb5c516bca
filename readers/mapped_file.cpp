#include "readers/mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>

#include "spi/failure.h"

namespace jdump::readers {

MappedFile::MappedFile(const std::filesystem::path& path) {
  // Checked before it is opened, since a path from a core may name a device or a pipe.
  std::error_code error;
  const auto status = std::filesystem::status(path, error);
  if (error) spi::unavailable("{}", error.message());
  if (is_directory(status)) spi::unavailable("it is a directory");
  if (!is_regular_file(status)) spi::unavailable("it is not a regular file");
  const std::size_t size = std::filesystem::file_size(path, error);
  if (size == 0) spi::unavailable("the file is empty");

  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  void* mapped =
      descriptor < 0 ? MAP_FAILED : mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  error.assign(errno, std::generic_category());
  if (descriptor >= 0) close(descriptor);
  if (mapped == MAP_FAILED) spi::unavailable("{}", error.message());
  bytes_ = {static_cast<std::byte*>(mapped), size};
}

MappedFile::~MappedFile() { munmap(bytes_.data(), bytes_.size()); }

std::span<const std::byte> clip(std::span<const std::byte> bytes, std::uint64_t offset,
                                std::uint64_t size) {
  if (offset >= bytes.size()) return {};
  return bytes.subspan(offset, std::min(size, bytes.size() - offset));
}

}  // namespace jdump::readers
