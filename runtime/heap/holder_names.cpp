#include "runtime/heap/holder_names.h"

#include <fmt/format.h>

#include <algorithm>

#include "javalib/known_methods.h"
#include "util/class_names.h"

namespace jdump::runtime {
namespace {

using Via = PathStep::Via;
using ClassNamer = std::string (*)(std::string_view);

/// "org.apache" of "org.apache.catalina.Server", and "shop" of "shop.Cart".
std::string_view packagePrefixOf(std::string_view className) {
  const std::size_t first = className.find('.');
  if (first == std::string_view::npos) return "";
  const std::size_t second = className.find('.', first + 1);
  return className.substr(0, second != std::string_view::npos ? second : first);
}

bool isDeclared(const PathStep& step) { return !step.owner.empty(); }

bool isOutsideJdk(const PathStep& step) {
  return isDeclared(step) && !javalib::traitsOf(step.owner, step.method).has(Trait::OfJdk);
}

/// Finds the first step whose class is not the JDK's, and returns the last field or variable with
/// the same package prefix. What follows it is the inside of a library's cache or queue, which says
/// less than who uses that. A thread-local says more than any field after it.
const PathStep& namingStep(const Path& path) {
  const auto first = std::ranges::find_if(path, isOutsideJdk);
  const Via root = path.front().via;
  if (root == Via::Finalization || (root == Via::ThreadLocal && first == path.begin()) ||
      (first == path.end() && (root == Via::StaticField || root == Via::ThreadLocal)))
    return path.front();
  const auto last = std::find_if(path.rbegin(), path.rend(), [&](const PathStep& step) {
    // The compiler's own fields, such as this$0, are not in the source.
    if (step.via == Via::Field && step.name.find('$') != std::string::npos) return false;
    return first == path.end()
               ? isDeclared(step)
               : isOutsideJdk(step) && packagePrefixOf(step.owner) == packagePrefixOf(first->owner);
  });
  return last != path.rend() ? *last : path.front();
}

std::string nameFrom(const PathStep& step, ClassNamer nameOf, bool showsVariable) {
  const std::string field = nameOf(step.owner) + "." + step.name;
  const std::string method = nameOf(step.owner) + "." + step.method;
  const std::string type = nameOf(step.className);
  switch (step.via) {
    case Via::ThreadLocal:
      return isDeclared(step) ? "the thread-local " + field : "a thread-local " + type;
    case Via::Local:
    case Via::Monitor:
      if (!isDeclared(step)) return "a running thread's " + type;
      return showsVariable && !step.name.empty()
                 ? fmt::format("the variable {} of {}", step.name, method)
                 : "a variable of " + method;
    case Via::Thread: return "the thread class " + type;
    case Via::JniHandle: return "a JNI handle to " + type;
    case Via::Class: return "the class " + nameOf(step.represented);
    case Via::Finalization: return "the backlog of finalize() for " + type;
    default: return isDeclared(step) ? field : "the VM's reference to " + type;
  }
}

}  // namespace

// Whether a variable has a name depends on how its class and its method were compiled.
void nameHolder(Holder& holder) {
  const PathStep& step = namingStep(holder.path);
  holder.name = nameFrom(step, util::shortClassName, true);
  holder.stableName = nameFrom(step, util::sourceClassName, false);
}

}  // namespace jdump::runtime
