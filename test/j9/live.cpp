#include "test/j9/live.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <sstream>

#include "jdump/thread_state.h"

namespace jdump::test {
namespace {

std::vector<Jdk> allOpenJ9s() {
  std::vector<Jdk> found;
  const char* named = std::getenv("JDUMP_J9_HOME");
  std::istringstream homes(named != nullptr ? named : "");
  for (std::string home; std::getline(homes, home, ':');) {
    const std::string release = readFile(home + "/release");
    const std::size_t key = release.find("JAVA_VERSION=\"");
    if (key == std::string::npos) throw std::runtime_error(home + " has no release file");
    const std::string version = release.substr(release.find('"', key) + 1);
    const int number = std::stoi(version.substr(version.starts_with("1.") ? 2 : 0));
    found.push_back({number, home,
                     "openj9_" + std::to_string(number) +
                         (std::ranges::count(found, number, &Jdk::release) != 0
                              ? "_" + std::to_string(found.size())
                              : "")});
  }
  return found;
}

/// What a javacore has of each frame.
Strings asInJavacore(const Json& thread) {
  Strings lines;
  for (const Json& frame : thread["frames"].items()) {
    lines.push_back(frame["line"].isNull() ? frame.texts({"class", "method"})
                                           : frame.texts({"class", "method", "file", "line"}));
  }
  return lines;
}

/// But for the one that wait() has released, which a javacore leaves out.
std::set<std::string> heldLocksOf(const Json& thread) {
  const Json blocker = thread["blocking_object"];
  std::set<std::string> locks;
  for (const Json& frame : thread["frames"].items()) {
    for (const Json& lock : frame["locks"].items()) {
      if (lock["relation"].text() == "locked" &&
          (blocker.isNull() || blocker["address"].text() != lock["address"].text()))
        locks.insert(frame["method"].text() + " " + lock["address"].text());
    }
  }
  return locks;
}

void expectThreadAgrees(const Json& thread, const Json& listed) {
  SCOPED_TRACE(thread["name"].text());
  const auto facts = [](const Json& of) {
    const Json blocker = of["blocking_object"];
    return of.texts({"id", "name", "daemon", "priority", "object", "jni_env"}) + " " +
           std::to_string(of["state"].integer() &
                          ~std::int64_t{ThreadState::InNative | ThreadState::Interrupted}) +
           " " + (blocker.isNull() ? "" : blocker.texts({"address", "owner", "ended_owner"}));
  };
  // A javacore has a mounted virtual thread in its carrier's place.
  if (!thread["carries"].isNull()) {
    EXPECT_EQ(listed.texts({"carries", "jni_env", "state"}),
              thread.texts({"carries", "jni_env", "state"}));
    return;
  }
  EXPECT_EQ(facts(listed), facts(thread));
  if (thread["stack_sections"].items().size() == 2) {
    EXPECT_EQ(listed["stack_sections"].items().at(0).text(),
              thread["stack_sections"].items().at(0).text());
  }
  // The VM fails to print the lock of a native method whose stack has grown, and stops there.
  if (thread["name"].text() == "grown-stack" && listed["stack_end"].text() == "unreadable") return;
  EXPECT_EQ(asInJavacore(listed), asInJavacore(thread));
  // Once a lock is due at a native method, a javacore prints no more.
  const bool hasNativeCaller = std::ranges::any_of(thread["frames"].items(), [](const Json& frame) {
    return frame["method"].text().starts_with("callBack");
  });
  const std::string name = thread["name"].text();
  if ((name == "osr" || name == "inner-holder") && heldLocksOf(listed).empty()) {
    // The VM drops its record of a frame's lock when it moves a running loop to compiled code. And
    // under AOT frames, 0.35 names inner-holder as the owner, but does not print the lock at its
    // frame.
    EXPECT_LE(heldLocksOf(thread).size(), 1U);
  } else if (!hasNativeCaller) {
    EXPECT_EQ(heldLocksOf(listed), heldLocksOf(thread));
  }
}

}  // namespace

std::vector<Recipe> onEveryOpenJ9(const std::vector<Recipe>& recipes, int oldest) {
  std::vector<Recipe> all;
  for (const Jdk& jdk : allOpenJ9s()) {
    for (Recipe recipe : jdk.release >= oldest ? recipes : std::vector<Recipe>()) {
      recipe.name = jdk.label + "_" + recipe.name;
      recipe.jdk = jdk;
      all.push_back(recipe);
    }
  }
  if (all.empty()) all.push_back({"no_openj9"});
  return all;
}

void expectJavacoreAgrees(const Core& core, const Json& fromCore) {
  const Json report = jsonReport(core.javacore());
  EXPECT_EQ(report["image"].texts({"arch", "pid", "truncated"}),
            fromCore["image"].texts({"arch", "pid", "truncated"}));
  EXPECT_EQ(report["runtime"].texts({"version", "application", "options"}),
            fromCore["runtime"].texts({"version", "application", "options"}));
  const auto platformThreads = [](const Json& of) {
    std::map<std::string, Json> threads;
    for (const Json& thread : of["threads"].items()) {
      if (!thread["virtual"].isTrue() && !thread["native"].isTrue())
        threads.emplace(thread["os_tid"].text(), thread);
    }
    return threads;
  };
  const auto ours = platformThreads(fromCore);
  const auto listed = platformThreads(report);
  EXPECT_EQ(listed.size(), ours.size());
  for (const auto& [id, thread] : ours) {
    ASSERT_TRUE(listed.contains(id)) << thread["name"].text();
    expectThreadAgrees(thread, listed.at(id));
  }
}

}  // namespace jdump::test
