#pragma once

#include "commands/command.h"
#include "jdump/jdump.h"

namespace jdump::commands {

/// What a command reads: files, or a live JVM.
struct Inputs {
  /// --jdk and --sysroot.
  static Options options();
  /// Those and --pid.
  static Options optionsWithPid();

  /// From those options, and the operands, which are paths. There is --pid, or at least one path.
  static Inputs several(const Arguments& given);
  static Inputs one(const Arguments& given);

  /// Opens the one dump, or captures the JVM in that way.
  Dump openDump(const CaptureOptions& capture) const;
  /// Tells of the JVMs that a live one has started, since it may only be waiting for them.
  void pointToChildJvms() const;
  /// The files that what is written is made of, and so must be no more readable than.
  std::vector<std::filesystem::path> sources() const;

  /// Throws, with the name of the one input.
  [[noreturn]] void throwProblem(const Problem& problem) const;
  template <typename T>
  T valueOrThrow(Result<T> result) const {
    if (!result) throwProblem(result.problem());
    return *std::move(result);
  }

  std::vector<std::filesystem::path> paths;
  std::optional<std::int32_t> processId;
  OpenOptions files;
};

/// "logs.tar!core.1", or "console.log#2".
std::string pathOfMember(const std::string& path, const std::string& member);

}  // namespace jdump::commands
