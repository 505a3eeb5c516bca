#pragma once

#include <deque>
#include <unordered_map>

#include "readers/elf/elf.h"
#include "readers/live/proc_files.h"

namespace jdump::readers::live {

/// Copies a part of another process's memory. Returns how many bytes it could.
std::size_t copyFrom(TaskId process, Address address, std::span<std::byte> out);

/// A process's memory, of which a page is copied when it is first wanted, or ahead of that.
class PageCopies final : public spi::Memory {
 public:
  /// What to do about a page that has not been copied, and that may have changed since the pause.
  enum class Late { Copy, Refuse };

  explicit PageCopies(TaskId process) : process_(process) {}

  std::optional<spi::Fault> tryRead(Address address, std::span<std::byte> out) const override;
  std::span<const std::byte> lend(Address address) const override;

  /// Gets memory ready for that many pages, so that a pause is not spent on it.
  void reserve(std::size_t pages);
  void setMappings(std::vector<Mapping> mappings) { mappings_ = std::move(mappings); }
  const std::vector<Mapping>& mappings() const { return mappings_; }
  /// Copies the pages at those addresses, with few system calls.
  void copyAhead(std::vector<Address> pages);

  /// Says that the process runs again.
  void endPause(Late policy) { late_ = policy; }
  /// Whether all that has been read is as it was in the pause.
  bool isConsistent() const { return !hasLatePages_; }
  /// The pages that have been read, but for the constant ones.
  std::vector<Address> changingPagesRead() const;

 private:
  struct Page {
    /// Null if it could not be copied.
    const std::byte* bytes = nullptr;
    bool wasRead = false;
  };

  std::span<std::byte> allocate(std::size_t pages) const;
  const std::byte* pageAt(Address start) const;

  TaskId process_;
  std::vector<Mapping> mappings_;
  std::optional<Late> late_;
  mutable std::deque<std::vector<std::byte>> blocks_;
  mutable std::span<std::byte> unused_;
  mutable std::unordered_map<Address, Page> pages_;
  mutable bool hasLatePages_ = false;
};

}  // namespace jdump::readers::live
