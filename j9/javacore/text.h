#pragma once

#include "model/backend.h"
#include "runtime/text/log_lines.h"

namespace jdump::j9::javacore {

/// The records of a javacore. Each begins with a tag, and goes on for as many lines as the names in
/// it have.
class Text : public backend::NonCopyable {
 public:
  static bool isJavacore(std::string_view file);
  explicit Text(std::string_view file);

  runtime::Lines all() const { return records_; }
  /// The records of a section, such as "THREADS"; none if the file lacks it.
  runtime::Lines section(std::string_view name) const;
  bool isWhole() const { return isWhole_; }
  bool isFollowedByAnother() const { return isFollowed_; }

 private:
  std::string text_;
  std::vector<std::string_view> records_;
  bool isWhole_ = false;
  bool isFollowed_ = false;
};

/// Such as "3XMTHREADINFO1".
std::string_view tagOf(std::string_view record);

}  // namespace jdump::j9::javacore
