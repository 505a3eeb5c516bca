#include "javalib/jdk/thread_object.h"

#include "javalib/jdk/strings.h"
#include "javalib/jdk/virtual_threads.h"

namespace jdump::javalib {

namespace {

std::vector<Address> entriesIn(const std::optional<spi::Object>& threadLocalMap) {
  return threadLocalMap ? threadLocalMap->required("table").elements() : std::vector<Address>();
}

}  // namespace

std::optional<std::string> ThreadObject::name() const { return stringField(thread_, "name"); }

std::int32_t ThreadObject::priority() const {
  constexpr std::int32_t kNormal = 5;
  return isVirtual() ? kNormal : static_cast<std::int32_t>(platformField("priority"));
}

ThreadState ThreadObject::status() const {
  return ThreadState(static_cast<std::uint32_t>(platformField("threadStatus")));
}

std::optional<bool> ThreadObject::isInterrupted() const {
  if (!thread_.has("interrupted")) return std::nullopt;
  return thread_.integer("interrupted") != 0;
}

bool ThreadObject::hasEnded() const {
  // OpenJ9 keeps no status in the object.
  if (thread_.has("started") && !isVirtual())
    return thread_.integer("started") != 0 &&
           thread_.integer(thread_.has("threadRef") ? "threadRef" : "eetop") == 0;
  return (isVirtual() ? VirtualThreadObject(thread_).unmountedState() : status())
      .has(ThreadState::Terminated);
}

std::optional<spi::Object> ThreadObject::task() const {
  if (isVirtual()) {
    const spi::Object continuation = thread_.expect(kVirtualThread).required("cont");
    return continuation.reference(continuation.has("target") ? "target" : "runnable");
  }
  if (thread_.has("holder")) return thread_.required("holder").reference("task");
  return thread_.reference(thread_.has("target") ? "target" : "runnable");
}

std::vector<spi::Object> ThreadObject::threadLocalEntries() const {
  std::vector<spi::Object> entries;
  for (const std::string_view field : {"threadLocals", "inheritableThreadLocals"}) {
    for (const Address address : entriesIn(thread_.reference(field))) {
      entries.emplace_back(thread_.heap(), address);
    }
  }
  return entries;
}

std::optional<spi::Object> ThreadObject::valueOf(const spi::Object& threadLocal) const {
  for (const Address address : entriesIn(thread_.reference("threadLocals"))) {
    const spi::Object entry(thread_.heap(), address);
    if (entry.referenceAddress("referent") == threadLocal.address())
      return entry.reference("value");
  }
  return std::nullopt;
}

// From JDK 19, the fields that a virtual thread has no use for are in a separate FieldHolder.
std::int64_t ThreadObject::platformField(std::string_view name) const {
  if (!thread_.has("holder")) return thread_.integer(name);
  return thread_.required("holder").expect("java.lang.Thread$FieldHolder").integer(name);
}

}  // namespace jdump::javalib
