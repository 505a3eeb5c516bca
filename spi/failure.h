#pragma once

#include <fmt/core.h>

#include <exception>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "jdump/result.h"

// Readers throw Failure, and catch it where damage should stop: at a frame, a thread, the VM.
namespace jdump::spi {

class Failure : public std::exception {
 public:
  explicit Failure(Problem problem) : problem_(std::move(problem)) {}

  const Problem& problem() const { return problem_; }
  const char* what() const noexcept override { return problem_.message.c_str(); }

 private:
  Problem problem_;
};

[[noreturn]] void fail(ProblemKind kind, fmt::string_view format, fmt::format_args arguments);

template <typename... Args>
[[noreturn]] void corrupt(fmt::format_string<Args...> format, Args&&... arguments) {
  fail(ProblemKind::Corrupt, format, fmt::make_format_args(arguments...));
}

template <typename... Args>
[[noreturn]] void unavailable(fmt::format_string<Args...> format, Args&&... arguments) {
  fail(ProblemKind::Unavailable, format, fmt::make_format_args(arguments...));
}

template <typename... Args>
[[noreturn]] void overLimit(fmt::format_string<Args...> format, Args&&... arguments) {
  fail(ProblemKind::Limit, format, fmt::make_format_args(arguments...));
}

template <typename Work>
Result<std::invoke_result_t<Work>> attempt(Work&& work) {
  try {
    return work();
  } catch (const Failure& failure) {
    return failure.problem();
  }
}

/// The opposite of attempt().
template <typename T>
const T& orThrow(const Result<T>& result) {
  if (!result) throw Failure(result.problem());
  return *result;
}

/// Adds a Failure to the problems, and goes on.
void noteFailure(std::vector<Problem>& problems, const auto& work) {
  try {
    work();
  } catch (const Failure& failure) {
    problems.push_back(failure.problem());
  }
}

/// For what is fine to go without, whatever the reason.
template <typename Work>
std::optional<std::invoke_result_t<Work>> ifReadable(Work&& work) {
  try {
    return work();
  } catch (const Failure&) {
    return std::nullopt;
  }
}

}  // namespace jdump::spi
