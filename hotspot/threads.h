#pragma once

#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "hotspot/frame.h"
#include "hotspot/monitors.h"
#include "hotspot/thread_list.h"
#include "javalib/thread_object.h"

namespace jdump::hotspot {

class PlatformThread;

/// All Java threads, and the ways in which the VM and the class library refer to them.
class Threads : public backend::Pinned {
 public:
  Threads(const Vm& machine, const ObjectHeap& objects);
  ~Threads() override;

  std::span<const JavaThread> all() const { return handles_; }
  std::optional<JavaThread> find(const LockOwner& owner) const;
  std::optional<JavaThread> find(const javalib::ThreadObject& object) const;
  /// The objects that the threads and their frames refer to.
  std::vector<Address> roots() const;

  const Vm& vm;
  const ObjectHeap& heap;
  const FrameContext frames{vm, heap};
  const ThreadList list{vm};
  const Monitors monitors{vm, heap, list};

 private:
  std::vector<std::unique_ptr<PlatformThread>> platformThreads_;
  std::vector<JavaThread> handles_;
  std::unordered_map<Address, JavaThread> byAddress_;
  std::unordered_map<std::int64_t, JavaThread> byId_;
};

}  // namespace jdump::hotspot
