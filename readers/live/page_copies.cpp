#include "readers/live/page_copies.h"

#include <sys/uio.h>

#include <algorithm>
#include <bit>
#include <climits>

namespace jdump::readers::live {
namespace {

std::size_t copyPieces(TaskId process, std::span<const iovec> pieces, std::span<std::byte> out) {
  const iovec local{out.data(), out.size()};
  const ssize_t size = process_vm_readv(process, &local, 1, pieces.data(), pieces.size(), 0);
  return static_cast<std::size_t>(std::max<ssize_t>(size, 0));
}

}  // namespace

std::size_t copyFrom(TaskId process, Address address, std::span<std::byte> out) {
  const iovec piece{std::bit_cast<void*>(address), out.size()};
  return copyPieces(process, {&piece, 1}, out);
}

void PageCopies::reserve(std::size_t pages) {
  unused_ = blocks_.emplace_back(pages * elf::kPageSize);
  pages_.reserve(pages);
}

std::span<std::byte> PageCopies::allocate(std::size_t pages) const {
  constexpr std::size_t kSmallestBlock = 64;
  const std::size_t size = pages * elf::kPageSize;
  if (unused_.size() < size)
    unused_ = blocks_.emplace_back(std::max(pages, kSmallestBlock) * elf::kPageSize);
  return std::exchange(unused_, unused_.subspan(size)).first(size);
}

void PageCopies::copyAhead(std::vector<Address> pages) {
  constexpr std::size_t kSize = elf::kPageSize;
  std::ranges::sort(pages);
  pages.erase(std::unique(pages.begin(), pages.end()), pages.end());
  std::span<std::byte> room = allocate(pages.size());
  std::vector<iovec> pieces;
  for (std::span<const Address> left = pages; !left.empty();) {
    pieces.clear();
    std::size_t count = 0;
    for (; count < left.size() && pieces.size() < IOV_MAX; ++count) {
      if (count == 0 || left[count] != left[count - 1] + kSize)
        pieces.push_back({std::bit_cast<void*>(left[count]), 0});
      pieces.back().iov_len += kSize;
    }
    const std::size_t copied = copyPieces(process_, pieces, room.first(count * kSize)) / kSize;
    for (std::size_t i = 0; i < copied; ++i) {
      pages_[left[i]] = {&room[i * kSize]};
    }
    // The call ends at a page that is no longer there.
    if (copied < count) pages_[left[copied]] = {};
    room = room.subspan(copied * kSize);
    left = left.subspan(std::min(copied + 1, count));
  }
}

const std::byte* PageCopies::pageAt(Address start) const {
  auto known = pages_.find(start);
  if (known == pages_.end()) {
    const Mapping* mapping = mappingAt(mappings_, start);
    if (mapping == nullptr || !mapping->isReadable) return nullptr;
    if (late_ && !mapping->isConstant()) {
      if (late_ == Late::Refuse) return nullptr;
      hasLatePages_ = true;
    }
    const std::span<std::byte> room = allocate(1);
    const bool isCopied = copyFrom(process_, start, room) == room.size();
    known = pages_.emplace(start, Page{isCopied ? room.data() : nullptr}).first;
  }
  known->second.wasRead = true;
  return known->second.bytes;
}

std::span<const std::byte> PageCopies::lend(Address address) const {
  const Address offset = address % elf::kPageSize;
  const std::byte* page = pageAt(address - offset);
  return page != nullptr ? std::span(page, elf::kPageSize).subspan(offset) : elf::Bytes();
}

std::optional<spi::Fault> PageCopies::tryRead(Address address, std::span<std::byte> out) const {
  while (!out.empty()) {
    const elf::Bytes bytes = lend(address);
    if (bytes.empty())
      return spi::Fault{address, mappingAt(mappings_, address) != nullptr
                                     ? spi::FaultCause::NotDumped
                                     : spi::FaultCause::Unmapped};
    const std::size_t count = std::min(bytes.size(), out.size());
    std::memcpy(out.data(), bytes.data(), count);
    out = out.subspan(count);
    address += count;
  }
  return std::nullopt;
}

std::vector<Address> PageCopies::changingPagesRead() const {
  std::vector<Address> read;
  for (const auto& [start, page] : pages_) {
    const Mapping* mapping = mappingAt(mappings_, start);
    if (page.wasRead && mapping != nullptr && !mapping->isConstant()) read.push_back(start);
  }
  return read;
}

}  // namespace jdump::readers::live
