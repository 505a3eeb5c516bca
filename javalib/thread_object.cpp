#include "javalib/thread_object.h"

#include "javalib/strings.h"
#include "javalib/virtual_threads.h"

namespace jdump::javalib {

std::optional<std::string> ThreadObject::name() const { return stringField(thread_, "name"); }

ThreadState ThreadObject::status() const {
  return ThreadState(static_cast<std::uint32_t>(platformField("threadStatus")));
}

std::optional<bool> ThreadObject::isInterrupted() const {
  if (!thread_.has("interrupted")) return std::nullopt;
  return thread_.integer("interrupted") != 0;
}

bool ThreadObject::hasEnded() const {
  return (isVirtual() ? VirtualThreadObject(thread_).unmountedState() : status())
      .has(ThreadState::Terminated);
}

std::optional<spi::Object> ThreadObject::valueOf(const spi::Object& threadLocal) const {
  const auto map = thread_.reference("threadLocals");
  if (!map) return std::nullopt;
  for (const Address address : map->required("table").elements()) {
    const spi::Object entry(thread_.heap(), address);
    if (entry.referenceAddress("referent") == threadLocal.address())
      return entry.reference("value");
  }
  return std::nullopt;
}

// From JDK 19, what a virtual thread has no use for lies in a holder.
std::int64_t ThreadObject::platformField(std::string_view name) const {
  if (!thread_.has("holder")) return thread_.integer(name);
  return thread_.required("holder").expect("java.lang.Thread$FieldHolder").integer(name);
}

}  // namespace jdump::javalib
