#pragma once

#include <filesystem>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "test/support/command.h"
#include "test/support/json.h"

namespace jdump::test {

using Strings = std::vector<std::string>;

Strings operator+(Strings first, const Strings& second);

struct Jdk {
  /// From 26 they run on sid's C library, whose stacks Debian 12's gcore cannot read.
  bool suitsGcore() const { return release < 26; }

  int release = 0;
  std::filesystem::path home;
  /// Unique among the JDKs, and fit for a test's name.
  std::string label;
  bool isAarch64 = false;
};

const std::vector<Jdk>& allJdks();
std::optional<Jdk> findJdk(int release);
/// Ends the running test as skipped if there is none.
Jdk requiredJdk(int release);
/// It runs on an emulated machine, and is installed when a core needs it.
Jdk aarch64Jdk(int release);

/// How to make one core. Its name is the folder in which it is cached.
struct Recipe {
  std::string name;
  Jdk jdk = {};
  Strings scenarios = {};
  Strings jvmOptions = {};
  /// For corpora/make-core.
  Strings toolOptions = {};

  /// Leaves the JDK's 130 MB of classes out of the core, but not the VM's counters.
  Recipe lean() const;
  Recipe with(const Strings& moreToolOptions) const;
};

std::ostream& operator<<(std::ostream& out, const Recipe& recipe);

/// The recipe on each of the JDKs from `oldest` on, with the JDK's label before its name.
std::vector<Recipe> onEveryJdk(const Recipe& recipe, int oldest = 0);
/// The same for those releases on AArch64.
std::vector<Recipe> onAarch64(const Recipe& recipe, std::initializer_list<int> releases);

/// Every scenario whose threads come to rest.
const Strings& restingScenarios();
bool kernelWritesCores();
std::filesystem::path buildFolder();
std::filesystem::path sourceFolder();

/// A real core, beside the live VM's account of it.
class Core {
 public:
  /// Makes the core, unless it is cached.
  explicit Core(const Recipe& recipe);
  /// A small core of JDK 17, with the Deadlock scenario.
  static Core deadlocked();

  std::filesystem::path path() const { return folder_ / "core"; }
  std::filesystem::path javacore() const { return folder_ / "javacore.txt"; }
  std::filesystem::path errorLog() const { return folder_ / "hs_err.log"; }
  Json live() const { return Json::parse(readFile(folder_ / "live.json")); }
  std::string liveJstack() const { return readFile(folder_ / "jstack.txt"); }
  /// The VM's own word that a collection moved Deadlock's ledger after the record.
  bool hasLedgerMoved() const { return exists(folder_ / "ledger-moved"); }
  /// The native functions of all threads, one a line, as elfutils unwinds and names them.
  std::string nativeStacks() const;
  /// Deletes the core, so that the next one is taken at another moment.
  void discard() const { std::filesystem::remove_all(folder_); }

  /// For a core that only one test uses, at that test's end.
  void discardUnlessFailed() const;

 private:
  std::filesystem::path folder_;
};

/// The number of the first line of a file in corpora/, after `landmark`, that has the text.
std::string sourceLine(const std::string& file, std::string_view landmark, std::string_view text);

/// Runs jdump-analyze.
Outcome analyze(const Strings& arguments);
/// These throw unless the run succeeds and its output keeps to the schema in docs/.
Json validJson(const Strings& arguments, const std::string& schema);
Json jsonReport(const std::filesystem::path& core, const Strings& arguments = {});
Json jsonTriage(const Strings& arguments);

/// Names a parameterised test after its parameter's `name`.
inline constexpr auto kByName = [](const auto& info) { return info.param.name; };

}  // namespace jdump::test
