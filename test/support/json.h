#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace jdump::test {

/// A view of a parsed document. Asking for what is not there throws.
class Json {
 public:
  static Json parse(const std::string& text);

  Json operator[](std::string_view key) const;
  std::vector<Json> items() const;
  /// The one item of a list whose `key` has that text.
  Json itemWith(std::string_view key, std::string_view text) const;

  bool isNull() const;
  bool isTrue() const { return text() == "true"; }
  std::int64_t integer() const;
  /// A string's content, or else the value as JSON.
  std::string text() const;
  /// The texts of some members, with spaces between them.
  std::string texts(std::initializer_list<std::string_view> keys) const;
  /// How the value breaks a JSON Schema; empty if it does not.
  std::string violationOf(const Json& schema) const;

 private:
  struct Node;

  explicit Json(std::shared_ptr<const Node> node) : node_(std::move(node)) {}

  std::shared_ptr<const Node> node_;
};

}  // namespace jdump::test
