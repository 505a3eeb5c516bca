#include "report/wording/paths.h"

#include <fmt/format.h>

#include "report/wording/escaping.h"
#include "report/wording/phrases.h"
#include "util/unreachable.h"

namespace jdump::report {
namespace {

using Via = PathStep::Via;

std::string fieldOf(const PathStep& step) {
  return classText(step.owner, Names::Short) + "." + printable(step.name);
}

std::string ofThread(const PathStep& step) {
  return step.thread ? " of \"" + printable(*step.thread) + '"' : "";
}

/// What comes before the step's object. Empty where the object before says it.
std::string wayOf(const PathStep& step) {
  const std::string method = classText(step.owner, Names::Short) + "." + printable(step.method);
  switch (step.via) {
    case Via::StaticField: return "static " + fieldOf(step);
    case Via::ThreadLocal:
      return (step.name.empty() ? "a thread-local" : "thread-local " + fieldOf(step)) +
             ofThread(step);
    case Via::Local:
      if (step.method.empty()) return "the running frame" + ofThread(step);
      return fmt::format("{} in {}{}",
                         step.name.empty() ? "a local" : "local " + printable(step.name), method,
                         ofThread(step));
    case Via::Monitor: return "a lock in " + method + ofThread(step);
    case Via::Thread: return "thread \"" + printable(step.thread.value_or("")) + '"';
    case Via::JniHandle: return "a JNI handle" + ofThread(step);
    case Via::Vm: return "the VM";
    case Via::Finalization: return "waiting for finalize()";
    case Via::SoftReference: return "a soft reference";
    case Via::WeakReference: return "a weak reference";
    case Via::Class:
    case Via::Field:
    case Via::Element:
    case Via::Internal: return "";
  }
  util::unreachable();
}

std::string typeText(const PathStep& step) {
  return step.represented.empty() ? classText(step.className, Names::Short)
                                  : classText(step.represented, Names::Short) + ".class";
}

std::string countText(const PathStep& step) {
  return step.count != 1 ? withCommas(step.count) + " × " : "";
}

std::string entriesText(const PathStep& step) {
  if (!step.entries) return "";
  return fmt::format(" of {} {}{}", withCommas(*step.entries),
                     step.entries == 1 ? "entry" : "entries", step.count != 1 ? " in all" : "");
}

}  // namespace

std::string describe(const Path& path) {
  std::vector<std::string> parts;
  for (auto step = path.begin(); step != path.end(); ++step) {
    if (std::string way = wayOf(*step); !way.empty()) parts.push_back(std::move(way));
    const PathStep* next = std::next(step) != path.end() ? &*std::next(step) : nullptr;
    if (next != nullptr && next->via == Via::StaticField && step->count == 1) continue;
    const bool hasField = next != nullptr && next->via == Via::Field;
    parts.push_back(countText(*step) + typeText(*step) +
                    (hasField ? "." + printable(next->name) : entriesText(*step)));
  }
  return fmt::to_string(fmt::join(parts, " → "));
}

std::string describe(const Holder& holder) {
  constexpr std::size_t kMostMoreSteps = 3;
  Path path = holder.path;
  std::uint64_t bytes = holder.retainedBytes;
  const std::vector<HeldObjects>* held = &holder.held;
  for (std::size_t i = 0;
       i < kMostMoreSteps && !held->empty() && 3 * held->front().retainedBytes >= bytes; ++i) {
    path.emplace_back(held->front().step).count = 1;
    bytes = held->front().retainedBytes;
    held = &held->front().held;
  }
  return describe(path);
}

std::string describe(const HeldObjects& objects) {
  const PathStep& step = objects.step;
  return countText(step) + typeText(step) + (step.name.empty() ? "" : " in " + fieldOf(step));
}

std::string amountText(const Holder& holder, bool countsClasses) {
  if (!countsClasses) return sizeText(holder.amount);
  return withCommas(holder.amount) + (holder.amount == 1 ? " class" : " classes");
}

}  // namespace jdump::report
