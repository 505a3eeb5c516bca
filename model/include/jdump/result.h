#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <variant>
#include <vector>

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

namespace backend {
class ResultKeeper;
using KeptValues = std::vector<std::shared_ptr<const void>>;
/// A struct with lists, through which a loop may want to go, says so with this constant.
template <typename T>
concept HasLists = T::kHasLists;
}  // namespace backend

/// A Result was asked for a value that it lacks. what() says why it does.
class MissingValue final : public std::bad_variant_access {
 public:
  explicit MissingValue(const Problem& problem)
      : problem_(std::make_shared<const Problem>(problem)) {}

  const Problem& problem() const { return *problem_; }
  const char* what() const noexcept override { return problem_->message.c_str(); }

 private:
  std::shared_ptr<const Problem> problem_;
};

/// A value, or the problem that stood in its way. Asking for the wrong one throws
/// std::bad_variant_access, which for the value is a MissingValue.
template <typename T>
class [[nodiscard]] Result final {
 public:
  Result(T value) : content_(std::in_place_index<0>, std::move(value)) {}
  Result(Problem problem) : content_(std::in_place_index<1>, std::move(problem)) {}

  bool ok() const { return content_.index() == 0; }
  explicit operator bool() const { return ok(); }

  const T& operator*() const& {
    requireValue();
    return std::get<0>(content_);
  }
  T operator*() && {
    requireValue();
    return std::get<0>(std::move(content_));
  }
  const T* operator->() const& { return &**this; }
  /// In "for (auto& each : runtime.histogram()->classes)" the Result ends before the loop begins,
  /// so the Dump keeps a copy of the value for as long as it lives. A named Result costs no such
  /// copy.
  const T* operator->() && {
    if constexpr (backend::HasLists<T>) {
      if (const auto kept = keeper_.lock())
        return static_cast<const T*>(kept->emplace_back(std::make_shared<const T>(**this)).get());
    }
    return &**this;
  }
  T valueOr(T fallback) const { return ok() ? **this : std::move(fallback); }

  const Problem& problem() const { return std::get<1>(content_); }

 private:
  friend backend::ResultKeeper;

  void requireValue() const {
    if (!ok()) throw MissingValue(problem());
  }

  std::variant<T, Problem> content_;
  [[no_unique_address]] std::conditional_t<backend::HasLists<T>, std::weak_ptr<backend::KeptValues>,
                                           std::monostate>
      keeper_;
};

}  // namespace jdump
