#include "test/support/crashes.h"

#include <algorithm>
#include <map>

namespace jdump::test {
namespace {

constexpr std::size_t kDepth = 60;

/// The emulated machine has this one's folders, but for those of the system that came with the JDK.
void imitateEmulatedRoot(const std::filesystem::path& root, const Jdk& jdk) {
  create_directory(root);
  for (const auto& entry : std::filesystem::directory_iterator("/")) {
    const std::filesystem::path name = entry.path().filename();
    const bool isOfSystem = name == "usr" || name == "lib";
    create_symlink(isOfSystem ? jdk.home.parent_path() / name : entry.path(), root / name);
  }
}

std::map<std::string, Strings> addressesByGdb(const Core& core, const Jdk& jdk) {
  const ScratchFolder folder;
  const std::filesystem::path root = jdk.isAarch64 ? folder / "root" : "/";
  if (jdk.isAarch64) imitateEmulatedRoot(root, jdk);
  // With debug information, gdb would add frames for tail calls.
  const Outcome outcome =
      run({"gdb-multiarch", "-batch", "-nx", "-iex", "set debug-file-directory /nonexistent",
           "-iex", "set debuginfod enabled off", "-iex", "set sysroot " + root.string(), "-ex",
           "set backtrace past-main", "-ex",
           "thread apply all -c frame apply " + std::to_string(kDepth) + " -q p/x $pc",
           jdk.home / "bin/java", core.path()});
  std::map<std::string, Strings> addresses;
  std::string thread;
  for (const std::string& line : linesOf(outcome.out)) {
    if (const std::size_t id = line.find("LWP "); line.starts_with("Thread "))
      thread = std::to_string(std::stoi(line.substr(id + 4)));
    if (line.starts_with('$')) addresses[thread].push_back(line.substr(line.find("0x")));
  }
  return addresses;
}

Strings withoutRepeats(Strings addresses) {
  addresses.erase(std::unique(addresses.begin(), addresses.end()), addresses.end());
  return addresses;
}

}  // namespace

Recipe crashRecipe(const std::string& kind, int release) {
  std::string name = "jdk" + std::to_string(release) + "_crash_" + kind;
  std::erase(name, '$');
  return Recipe{
      name,
      requiredJdk(release),
      {"Crash"},
      {"-Dcrash=" + kind, "-XX:+UseSerialGC", "-XX:+CrashOnOutOfMemoryError",
       "-XX:+IgnoreUnrecognizedVMOptions", "-XX:AbortVMOnException=java.util.EmptyStackException",
       "-Djna.boot.library.path=/usr/lib/x86_64-linux-gnu/jni"},
      {"--no-record", "--then", "crash"}}
      .lean();
}

std::string nameOfFrame(const Json& frame) {
  const std::string kind = frame["kind"].text();
  if (kind == "stub" || kind == "signal") return "<" + kind + ">";
  if (kind != "native") return frame["class"].text() + "." + frame["method"].text();
  const std::string symbol = frame[frame["symbol"].isNull() ? "module" : "symbol"].text();
  return symbol.substr(0, symbol.find('('));
}

Strings outlineOf(const Json& thread) {
  Strings names;
  for (const Json& frame : thread["frames"].items()) {
    const std::string kind = frame["kind"].text();
    const bool isJava = kind != "native" && kind != "stub" && kind != "signal";
    if (!isJava || !frame["hidden"].isTrue()) names.push_back(nameOfFrame(frame));
  }
  return names;
}

Json crashedThreadOf(const Json& report) {
  return report["threads"].itemWith("id", report["crash"]["thread"].text());
}

void expectNativeFramesEqualGdb(const Core& core, const Jdk& jdk) {
  auto expected = addressesByGdb(core, jdk);
  const Json report = jsonReport(core.path(), {"--mixed"});
  const Json threads = report["threads"];
  std::size_t compared = 0;
  for (const Json& thread : threads.items()) {
    if (!thread["carries"].isNull() || (thread["virtual"].isTrue() && thread["carrier"].isNull()))
      continue;
    const std::string id =
        (thread["virtual"].isTrue() ? threads.itemWith("id", thread["carrier"].text())
                                    : thread)["os_tid"]
            .text();
    // JDK 8's launcher has its debug information within it.
    if (jdk.release == 8 && id == report["image"]["pid"].text()) continue;
    Strings ours;
    for (const Json& frame : thread["frames"].items()) {
      const bool isKnownToGdb = frame["kind"].text() == "signal" ||
                                (frame["kind"].text() == "native" && !frame["module"].isNull());
      if (!isKnownToGdb) break;
      ours.push_back(frame["pc"].text());
    }
    ours = withoutRepeats(ours);
    Strings theirs = withoutRepeats(expected[id]);
    if (expected[id].size() == kDepth) ours.resize(std::min(ours.size(), theirs.size()));
    if (!thread["native"].isTrue()) theirs.resize(ours.size());
    EXPECT_EQ(ours, theirs) << thread["name"].text();
    compared += ours.size();
  }
  EXPECT_GT(compared, 3 * expected.size());
  EXPECT_FALSE(expected.empty());
}

}  // namespace jdump::test
