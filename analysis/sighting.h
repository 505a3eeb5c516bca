#pragma once

#include <unordered_map>

#include "analysis/activity.h"

namespace jdump::analysis {

/// One thread, as its stack shows it.
struct Sighting {
  enum class Standing { Busy, Idle, System };

  std::optional<JavaLocation> place;
  Doing doing;
  Standing standing = Standing::Busy;
  bool isInTask = false;
  bool isExiting = false;
};

/// Looks at each method's name only once.
class Observer {
 public:
  /// What a frame says of its thread.
  enum class Role { None, AwaitsWork, Selects, RunsTask, RunsHooks };

  Sighting observe(JavaThread thread, const JavaStack& stack);

 private:
  struct Traits {
    Role role = Role::None;
    bool isOfJdk = false;
    bool isOfFramework = false;
  };

  Traits traitsOf(JavaMethod method);
  /// The frame in which it waits for work, if nothing above that is work.
  std::optional<JavaLocation> idlePlaceOf(const JavaStack& stack);
  /// Whether the newest frame outside the JDK, if there is one, is a framework's.
  bool isInFramework(const JavaStack& stack);

  std::unordered_map<Address, Traits> traits_;
};

}  // namespace jdump::analysis
