#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/backend.h"

namespace jdump::spi {

class Process;

/// The operating system's threads: which of them are Java's, and what they wait for in the kernel.
class OsThreads {
 public:
  using Namer = std::function<std::optional<std::string>(const ImageThread&)>;

  explicit OsThreads(const Process& process) : process_(process) {}

  /// Makes a native thread of each that is none of `javaThreads`.
  void enrol(std::span<const JavaThread> javaThreads, const Namer& nameOf);
  std::span<const JavaThread> nativeThreads() const { return handles_; }
  /// The thread whose code it runs, which for a carrier is the virtual thread.
  std::optional<JavaThread> running(std::int32_t id) const;

  /// Adds the wait for the owner of a glibc mutex. For these two, the thread may be null.
  void addMutexWait(const ImageThread* thread, std::vector<Dependency>& waits) const;
  bool isBlockedInSignalHandler(const ImageThread* thread) const;

 private:
  std::optional<Dependency> mutexWait(const ImageThread& thread) const;

  const Process& process_;
  std::unordered_map<std::int32_t, JavaThread> byId_;
  std::vector<std::unique_ptr<backend::Thread>> native_;
  std::vector<JavaThread> handles_;
};

}  // namespace jdump::spi
