#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <variant>

namespace jdump {

/// An address in the dumped process.
using Address = std::uint64_t;

enum class ProblemKind {
  Unavailable,  ///< The dump does not hold it, or the VM does not record it.
  Corrupt,      ///< The dump holds something that cannot be right.
  Limit,        ///< One of jdump's caps was reached.
};

/// Why something is not known.
struct Problem final {
  ProblemKind kind = ProblemKind::Unavailable;
  std::string message;
  /// What the user can do about it; may be empty.
  std::string hint;

  friend bool operator==(const Problem&, const Problem&) = default;
};

/// A value, or the problem that stood in its way. Asking for the wrong one throws
/// std::bad_variant_access.
template <typename T>
class [[nodiscard]] Result final {
 public:
  Result(T value) : content_(std::in_place_index<0>, std::move(value)) {}
  Result(Problem problem) : content_(std::in_place_index<1>, std::move(problem)) {}

  bool ok() const { return content_.index() == 0; }
  explicit operator bool() const { return ok(); }

  const T& operator*() const& { return std::get<0>(content_); }
  T operator*() && { return std::get<0>(std::move(content_)); }
  const T* operator->() const { return &std::get<0>(content_); }
  T valueOr(T fallback) const { return ok() ? **this : std::move(fallback); }

  const Problem& problem() const { return std::get<1>(content_); }

 private:
  std::variant<T, Problem> content_;
};

}  // namespace jdump
