#pragma once

#include <optional>

#include "j9/threads/thread_context.h"
#include "javalib/jdk/thread_object.h"
#include "spi/vm_threads.h"

namespace jdump::j9 {

/// One of OpenJ9's Java threads. The two kinds differ only in where their stacks are saved.
class Thread final : public spi::VmThread {
 public:
  /// A platform thread, from its J9VMThread.
  Thread(const ThreadContext& context, Address structure);
  /// A virtual thread. See spi::VmThreads::addVirtualThread.
  Thread(const ThreadContext& context, Address object, Address carrier,
         const Result<ThreadState>& unmountedState);

  JavaStack walkStack(StackDetail detail, const ImageThread* osThread) const override;
  void addRoots(spi::RootList& out) const override;
  Address mountedObject() const override {
    return context_.heap.locationOf(context_.structs.mountedObject(*facts.vmAddress));
  }
  std::optional<spi::AwaitedMonitor> awaitedMonitor(bool isEntering) const override;
  std::optional<spi::AwaitedClass> awaitedClass() const override;

 private:
  void readObject(Address address);
  void readState(ThreadState base, const javalib::ThreadObject& object);
  /// None for a virtual thread that has yet to run.
  std::optional<StackState> savedStack() const;
  /// Whether this thread's stack is the one that a J9VMThread has in use.
  bool isExecuting() const;
  bool isRunning() const;
  std::optional<FrameCursor> openStack(const StackState& saved, JavaStack& whyNot) const;
  /// The list of the monitors that its interpreted frames have entered.
  Address monitorRecords() const;
  spi::Object continuationObject() const;
  Address blockingObjectOf(Address structure) const;
  ThreadState stateOfHost(Address structure) const;
  /// Whether `top` is the native method in which a carrier gave up its stack, which JVMTI leaves
  /// out.
  bool isCarrierSwitchFrame(const Frame& top) const;

  const ThreadContext& context_;
};

}  // namespace jdump::j9
