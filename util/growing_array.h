#pragma once

#include <algorithm>
#include <cstdlib>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

namespace jdump::util {

/// A vector of plain data that grows with realloc(). That moves pages in place of copying them, so
/// an array of gigabytes never needs its memory twice.
template <typename T>
requires std::is_trivially_copyable_v<T>
class GrowingArray {
 public:
  GrowingArray() = default;
  GrowingArray(GrowingArray&& other) noexcept { swap(other); }
  GrowingArray& operator=(GrowingArray&& other) noexcept {
    swap(other);
    return *this;
  }
  ~GrowingArray() { std::free(items_); }

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  std::span<T> all() const { return {items_, size_}; }
  T& operator[](std::size_t index) const { return all()[index]; }
  T& back() const { return all().back(); }

  [[gnu::always_inline]] void push(const T& item) {
    if (size_ == capacity_) grow();
    items_[size_++] = item;
  }
  T pop() {
    const T last = back();
    --size_;
    return last;
  }

 private:
  void swap(GrowingArray& other) {
    std::swap(items_, other.items_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  [[gnu::noinline]] void grow() {
    const std::size_t wanted = std::max<std::size_t>(capacity_ + capacity_ / 2, 256);
    void* larger = std::realloc(items_, wanted * sizeof(T));
    if (larger == nullptr) throw std::bad_alloc();
    items_ = static_cast<T*>(larger);
    capacity_ = wanted;
  }

  T* items_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace jdump::util
