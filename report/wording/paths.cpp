#include "report/wording/paths.h"

#include <fmt/format.h>

#include "analysis/how_much.h"
#include "report/wording/escaping.h"
#include "report/wording/phrases.h"
#include "util/unreachable.h"

namespace jdump::report {
namespace {

using Via = PathStep::Via;

/// A holder's line goes on this far below it.
constexpr std::size_t kMostMoreSteps = 3;

std::string fieldOf(const PathStep& step) {
  return classText(step.owner, Names::Short) + "." + printable(step.name);
}

std::string threadsText(const PathStep& step) {
  return withCommas(step.threads) + " threads" +
         (step.threadNames.empty() ? "" : " \"" + printable(step.threadNames) + '"');
}

std::string ofThread(const PathStep& step) {
  if (step.threads > 1) return " of " + threadsText(step);
  return step.thread ? " of \"" + printable(*step.thread) + '"' : "";
}

/// What comes before the step's object. Empty where the object before says it.
std::string referenceText(const PathStep& step) {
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
    case Via::Thread:
      if (step.threads > 1) return threadsText(step);
      return "thread \"" + printable(step.thread.value_or("")) + '"';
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
  return " of " + countedWithCommas(*step.entries, "entry") + (step.count != 1 ? " in all" : "");
}

/// What each step says, in one part or in two.
std::vector<std::string> stepTexts(const Path& path) {
  std::vector<std::string> parts;
  for (auto step = path.begin(); step != path.end(); ++step) {
    if (std::string way = referenceText(*step); !way.empty()) parts.push_back(std::move(way));
    const PathStep* next = std::next(step) != path.end() ? &*std::next(step) : nullptr;
    if (next != nullptr && next->via == Via::StaticField && step->count == 1) continue;
    const bool hasField = next != nullptr && next->via == Via::Field;
    parts.push_back(countText(*step) + typeText(*step) +
                    (hasField ? "." + printable(next->name) : entriesText(*step)));
  }
  return parts;
}

std::string joinSteps(const std::vector<std::string>& parts) {
  return fmt::to_string(fmt::join(parts, " → "));
}

/// A collection's entries are what it is for, but one field of several is only a part.
bool isDominatedByFirst(std::uint64_t bytes, const std::vector<HeldObjects>& held) {
  if (held.empty()) return false;
  const HeldObjects& first = held.front();
  return first.step.via == Via::Element ? 3 * first.retainedBytes >= bytes
                                        : 3 * first.retainedBytes >= 2 * bytes;
}

std::string keysText(const KeyPattern& keys) {
  std::string text = "its keys are " + classText(keys.className, Names::Short) + " objects";
  if (keys.example == 0) return text;
  text = keys.form == KeyPattern::Form::Uuid     ? "its keys are UUIDs"
         : keys.form == KeyPattern::Form::Number ? "its keys are numbers"
                                                 : "its keys are texts";
  if (keys.form != KeyPattern::Form::Uuid)
    text += fmt::format(" of {}{}",
                        keys.shortest != keys.longest ? fmt::format("{} to ", keys.shortest) : "",
                        counted(keys.longest, "character"));
  if (keys.prefixLength == 0) return text;
  return text + (keys.prefix ? ", which begin with \"" + printable(*keys.prefix) + '"'
                             : fmt::format(", whose first {} are the same", keys.prefixLength));
}

std::string entryClassesText(std::span<const ClassShare> entries) {
  std::vector<std::string> parts;
  for (const ClassShare& each : analysis::firstFew(entries, kMostNames)) {
    parts.push_back(
        fmt::format("{} × {}", each.instances, classText(each.className, Names::Short)));
  }
  return fmt::format("its entries are {}{}", fmt::join(parts, ", "),
                     entries.size() > kMostNames ? " and more" : "");
}

/// The deepest part in a field that has most of the holder, below the steps that are shown anyway.
const HeldObjects* dominantPartOf(const Holder& holder, std::size_t shownSteps) {
  const HeldObjects* core = nullptr;
  const std::vector<HeldObjects>* held = &holder.held;
  for (std::size_t i = 0; !held->empty() && 2 * held->front().retainedBytes > holder.retainedBytes;
       ++i) {
    // The JDK's fields and arrays of references are only the insides of strings and collections.
    const PathStep& step = held->front().step;
    if (i >= shownSteps && step.via == Via::Field && !step.owner.starts_with("java.") &&
        !step.className.starts_with("[L"))
      core = &held->front();
    held = &held->front().held;
  }
  return core;
}

}  // namespace

std::string describe(const Path& path) { return joinSteps(stepTexts(path)); }

std::string describe(const Holder& holder) {
  const std::string group = withCommas(holder.count) + " × " + typeText(holder.path.back());
  if (holder.kind == Holder::Kind::Scattered)
    return group + " in several places, such as " + describe(holder.path);
  if (holder.kind == Holder::Kind::Shared) {
    std::vector<std::string> parts = stepTexts(holder.path);
    parts.pop_back();
    return group + ", shared by several owners; one is " + joinSteps(parts);
  }
  Path path = holder.path;
  std::uint64_t bytes = holder.retainedBytes;
  const std::vector<HeldObjects>* held = &holder.held;
  for (std::size_t i = 0; i < kMostMoreSteps && isDominatedByFirst(bytes, *held); ++i) {
    path.emplace_back(held->front().step).count = 1;
    bytes = held->front().retainedBytes;
    held = &held->front().held;
  }
  const auto& owners = holder.nativeOwners;
  if (owners && owners->className != path.back().className)
    path.push_back(
        {.via = Via::Internal, .className = owners->className, .count = owners->instances});
  return describe(path);
}

std::vector<std::string> otherPathsText(const Holder& holder) {
  std::vector<std::string> lines;
  for (const Path& path : holder.otherPaths) {
    lines.push_back("also kept by " + describe(path));
  }
  return lines;
}

std::vector<std::string> detailsOf(const Holder& holder) {
  constexpr std::size_t kMostParts = 5;
  std::vector<std::string> lines = otherPathsText(holder);
  if (holder.keys) lines.push_back(keysText(*holder.keys));
  const auto addPart = [&](const HeldObjects& part) {
    lines.push_back(fmt::format("{} of it is {}", sizeText(part.retainedBytes), describe(part)));
  };
  if (isDominatedByFirst(holder.retainedBytes, holder.held)) {
    const bool goesOn = holder.kind == Holder::Kind::Object || holder.kind == Holder::Kind::Alike;
    if (const HeldObjects* core = dominantPartOf(holder, goesOn ? kMostMoreSteps : 0))
      addPart(*core);
    return lines;
  }
  if (!holder.entries.empty()) lines.push_back(entryClassesText(holder.entries));
  for (const HeldObjects& part : analysis::firstFew(holder.held, kMostParts)) {
    if (10 * part.retainedBytes < holder.retainedBytes) break;
    if (part.step.owner != "java.lang.String") addPart(part);
  }
  return lines;
}

std::string describe(const HeldObjects& objects) {
  const PathStep& step = objects.step;
  return countText(step) + typeText(step) + (step.name.empty() ? "" : " in " + fieldOf(step));
}

std::string amountText(const Holder& holder, bool countsClasses) {
  return countsClasses ? countedWithCommas(holder.amount, "class") : sizeText(holder.amount);
}

}  // namespace jdump::report
