#pragma once

#include "test/support/both_vms.h"

namespace jdump::test {

/// Runs the tests of corpora/frameworks/Watched.java in a folder of their own, with no cores.
class Watching {
 public:
  explicit Watching(Jdk jdk = requiredJdk(17)) : jdk_(std::move(jdk)) {}

  Strings java(const std::string& test, const Strings& options = {}) const {
    const std::filesystem::path programs = buildFolder() / "corpora";
    return Strings{jdk_.home / "bin/java", "-Xmx48m", "-Djava.library.path=" + programs.string(),
                   "-cp",
                   (programs / "scenarios.jar").string() + ':' +
                       (programs / "frameworks.jar").string()} +
           options + Strings{"scenarios.Watched", test};
  }

  Strings inFolder(const Strings& command) const {
    return Strings{"sh", "-c", R"(cd "$0" && ulimit -c 0 && exec "$@")", folder.path()} + command;
  }

  static Strings watch(const Strings& options, const Strings& command) {
    return Strings{buildFolder() / "jdump-analyze", "watch"} + options + Strings{"--"} + command;
  }

  Outcome operator()(const Strings& options, const Strings& command) const {
    return run(inFolder(watch(options, command)));
  }

  std::filesystem::path evidence() const { return folder / "jdump-evidence"; }

  ScratchFolder folder;

 private:
  Jdk jdk_;
};

}  // namespace jdump::test
