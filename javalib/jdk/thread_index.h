#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "javalib/jdk/thread_object.h"

namespace jdump::javalib {

/// A VM's threads, to be found from the Thread objects that name them.
class ThreadIndex {
 public:
  void add(JavaThread thread) {
    all_.push_back(thread);
    byId_.emplace(thread.id(), thread);
  }

  std::span<const JavaThread> all() const { return all_; }
  std::optional<JavaThread> find(const ThreadObject& object) const { return find(object.id()); }

  std::optional<JavaThread> find(std::int64_t id) const {
    const auto found = byId_.find(id);
    return found != byId_.end() ? std::optional(found->second) : std::nullopt;
  }

  /// The thread in a field, unless that is null or the thread has ended.
  std::optional<JavaThread> inField(const spi::Object& holder, std::string_view field) const {
    const auto object = holder.reference(field);
    return object ? find(ThreadObject(*object)) : std::nullopt;
  }

 private:
  std::vector<JavaThread> all_;
  std::unordered_map<std::int64_t, JavaThread> byId_;
};

}  // namespace jdump::javalib
