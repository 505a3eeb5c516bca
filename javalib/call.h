#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "javalib/jdk/thread_index.h"

namespace jdump::javalib {

/// One frame of a stack, with the objects that it refers to. Compiled code keeps only those that it
/// still needs, and may not say which variable each is. All of it throws Failure.
class Call {
 public:
  Call(const spi::Heap& heap, const ThreadIndex& threads, JavaThread thread, const JavaStack& stack,
       std::size_t index)
      : heap_(heap), threads_(threads), thread_(thread), stack_(stack), index_(index) {}

  const spi::Heap& heap() const { return heap_; }
  const ThreadIndex& threads() const { return threads_; }
  JavaThread thread() const { return thread_; }
  JavaMethod method() const { return stack_.frames[index_].location.method; }
  /// Whether a newer frame is of a method of that name.
  bool isIn(std::string_view methodName) const;

  /// `this`, seen as the method's class.
  std::optional<spi::Object> receiver() const;
  spi::Object requiredReceiver() const;
  /// For an object that the frame should refer to, and does not.
  [[noreturn]] void failForDropped(std::string_view what) const;
  /// The objects of that class to which the frame refers, or a method compiled into one with it.
  std::vector<spi::Object> referenced(std::string_view className) const;
  /// The object of that class to which this frame or the `callers` below it refer, if there is just
  /// one. A newer frame's will do if they have none.
  std::optional<spi::Object> only(std::string_view className, std::size_t callers = 0) const;
  /// An object among the parameters, where `this` has slot 0. It reads the other variables of the
  /// frame too, which a slim core then keeps.
  std::optional<spi::Object> argument(std::uint32_t slot) const;

 private:
  std::size_t physicalFrameOf(std::size_t index) const;
  std::vector<spi::Object> referencedIn(std::size_t newest, std::size_t oldest,
                                        std::string_view className) const;

  const spi::Heap& heap_;
  const ThreadIndex& threads_;
  JavaThread thread_;
  const JavaStack& stack_;
  std::size_t index_;
  mutable std::optional<std::vector<spi::Root>> roots_;
};

/// "LinkedBlockingQueue", for an object of that class.
std::string shortClassNameOf(const spi::Object& object);

}  // namespace jdump::javalib
