#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "heap/heap_source.h"

namespace jdump::heap {

/// The parts of the Java heap that a core holds, in place. Unlike spi::Memory, it may be used by
/// many threads at once.
class HeapBytes {
 public:
  struct Place {
    explicit operator bool() const { return bytes != nullptr; }

    const std::byte* bytes = nullptr;
    /// How many bytes follow in one piece.
    std::uint64_t room = 0;
    /// The number of its word, counting only the words that the core holds.
    std::uint64_t index = 0;
  };

  explicit HeapBytes(const HeapSource& source);

  /// Empty if the core lacks the address, or it lies outside the heap.
  [[gnu::always_inline]] Place find(Address address) const {
    const Address distance = address - begin_;
    if (distance >= size_) return {};
    const Part* part = *(firstParts_.data() + (distance >> shift_));
    while (address >= part->range.end) {
      ++part;
    }
    if (address < part->range.begin) return {};
    const std::uint64_t offset = address - part->range.begin;
    return {part->bytes + offset, part->range.end - address,
            part->firstIndex + offset / spi::kWordSize};
  }

  /// As find(), but empty also where no object can begin.
  [[gnu::always_inline]] Place findObject(Address address) const {
    return address % spi::kWordSize == 0 ? find(address) : Place();
  }

  std::uint64_t words() const { return words_; }
  Address addressOf(std::uint64_t index) const;

 private:
  struct Part {
    spi::AddressRange range;
    const std::byte* bytes = nullptr;
    std::uint64_t firstIndex = 0;
  };

  std::vector<Part> parts_;
  std::uint64_t words_ = 0;
  Address begin_ = 0;
  std::uint64_t size_ = 0;
  /// For each slice of 1 << shift_ bytes, the first part that ends after the slice's beginning.
  std::vector<const Part*> firstParts_;
  unsigned shift_ = 0;
};

}  // namespace jdump::heap
