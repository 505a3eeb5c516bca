#include "javalib/known_methods.h"

#include <algorithm>
#include <iterator>

#include "javalib/libraries/libraries.h"
#include "util/class_names.h"
#include "util/text.h"

namespace jdump::javalib {

#define KNOWN_METHODS(function) KnownMethods function();
#include "javalib/known_methods.def"
#undef KNOWN_METHODS

namespace {

const std::vector<KnownMethods>& allKnownMethods() {
  static const std::vector<KnownMethods> kAll = [] {
    std::vector<KnownMethods> all{
#define KNOWN_METHODS(function) function(),
#include "javalib/known_methods.def"
#undef KNOWN_METHODS
    };
    std::ranges::move(methodsOfLibraries(), std::back_inserter(all));
    return all;
  }();
  return kAll;
}

bool matches(std::string_view pattern, std::string_view name) {
  return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1))
                                : name == pattern;
}

bool matchesClass(std::string_view pattern, std::string_view name) {
  if (!pattern.ends_with("$*"))
    return matches(pattern, name) || util::isPerhapsRelocated(name, pattern);
  const std::size_t inner = name.find('$');
  return inner != std::string_view::npos &&
         util::isPerhapsRelocated(name.substr(0, inner), pattern.substr(0, pattern.size() - 2));
}

// A prefix of one part, such as "oracle.", may as well be a package of the application's.
bool hasRelocatedPrefix(std::string_view name, const KnownMethods::ByPrefix& rule) {
  if (!rule.traits.has(Trait::OfFramework) || std::ranges::count(rule.prefix, '.') < 2)
    return false;
  const std::size_t at = name.find(rule.prefix);
  return at != std::string_view::npos && at != 0 && name[at - 1] == '.';
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// What the usual words in names say, in any code.
backend::Traits traitsByWords(std::string_view className, std::string_view method) {
  const std::string_view own = className.substr(className.rfind('.') + 1);
  backend::Traits traits;
  if (contains(className, "$Proxy")) traits.add({Trait::OfProxy});
  if (own.ends_with("Pool")) traits.add({Trait::OfPool});
  if (contains(own, "Pool") && !contains(own, "Thread") && !contains(own, "Worker") &&
      !contains(own, "Executor") && !contains(own, "ForkJoin"))
    traits.add({Trait::Lends});
  if (method == "lock" || util::startsWithAny(method, {"acquire", "borrow", "lease", "checkout"}))
    traits.add({Trait::Acquires});
  if (method == "lock") traits.add({Trait::Locks});
  if (contains(own, "Queue") && util::startsWithAny(method, {"get", "take", "poll", "pop"}))
    traits.add({Trait::GetsFromQueue});
  if (method == "take" || method == "poll") traits.add({Trait::TakesFromQueue});
  if (util::startsWithAny(method, {"take", "poll", "receive", "dequeue", "consume", "subscribe",
                                   "listen", "nextMessage"}))
    traits.add({Trait::TakesWork});
  if (util::startsWithAny(method, {"read", "wait", "await", "next", "accept", "select", "sleep",
                                   "idle", "park", "run"}))
    traits.add({Trait::MayAwaitWork});
  const bool isQueue = own.ends_with("Queue") || own.ends_with("Deque");
  if (method.starts_with("write") || (isQueue && util::startsWithAny(method, {"put", "offer"})))
    traits.add({Trait::Delivers});
  if (own.ends_with("Statement") && method.starts_with("execute"))
    traits.add({Trait::AwaitsReply, Trait::RunsStatement});
  return traits;
}

template <typename Read>
using Readers = std::vector<KnownMethods::Reader<Read>> KnownMethods::*;

std::ptrdiff_t lengthOfCommonEnd(std::string_view a, std::string_view b) {
  return std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first - a.rbegin();
}

// Two versions of a library may differ only in a package, so that each passes for the other shaded.
template <typename Read>
const KnownMethods::Reader<Read>* findReader(Readers<Read> readers, std::string_view className,
                                             std::string_view method) {
  const KnownMethods::Reader<Read>* best = nullptr;
  for (const KnownMethods& known : allKnownMethods()) {
    for (const KnownMethods::Reader<Read>& reader : known.*readers) {
      if (!matches(reader.method, method) || !matchesClass(reader.className, className)) continue;
      if (matches(reader.className, className)) return &reader;
      if (best == nullptr || lengthOfCommonEnd(reader.className, className) >
                                 lengthOfCommonEnd(best->className, className))
        best = &reader;
    }
  }
  return best;
}

template <typename Read>
Read readWith(Readers<Read> readers, const Call& call) {
  return findReader(readers, call.method().declaringClass().name(), call.method().name())
      ->read(call);
}

}  // namespace

backend::Traits traitsOfClass(std::string_view className) {
  backend::Traits traits;
  const bool isLatch = className == "java.util.concurrent.CountDownLatch$Sync";
  if (className.ends_with("Sync") && !className.starts_with("java.util.concurrent.Semaphore$"))
    traits.add({isLatch ? Trait::IsLatch : Trait::IsLock});
  if (className.ends_with("$ConditionObject")) traits.add({Trait::IsCondition});
  if (className.starts_with("java.util.concurrent.") && contains(className, "Future"))
    traits.add({Trait::IsFuture});
  if (className.starts_with("java.util.concurrent.locks.Reentrant"))
    traits.add({Trait::IsReleasedByOwner});
  if (className == "java.lang.OutOfMemoryError") traits.add({Trait::IsOutOfMemoryError});
  return traits;
}

backend::Traits traitsOf(std::string_view className, std::string_view method) {
  backend::Traits traits = traitsByWords(className, method);
  bool isRelocated = false;
  for (const KnownMethods& known : allKnownMethods()) {
    for (const KnownMethods::ByPrefix& rule : known.byPrefix) {
      if (className.starts_with(rule.prefix)) traits.add(rule.traits);
      isRelocated = isRelocated || hasRelocatedPrefix(className, rule);
    }
    for (const KnownMethods::ByName& rule : known.byName) {
      if (method == rule.method && util::isPerhapsRelocated(className, rule.className))
        traits.add(rule.traits);
    }
  }
  if (isRelocated && !traits.has(Trait::OfFramework))
    traits.add({Trait::OfFramework, Trait::IsRelocated});
  const auto addFor = [&](auto readers, Trait trait) {
    if (findReader(readers, className, method) != nullptr) traits.add({trait});
  };
  addFor(&KnownMethods::subjects, Trait::ExplainsWait);
  addFor(&KnownMethods::secrets, Trait::HasSecret);
  addFor(&KnownMethods::results, Trait::ProducesResult);
  addFor(&KnownMethods::pools, Trait::RunsOwnPool);
  return traits;
}

std::optional<WaitSubject> readSubject(const Call& explainsWait) {
  return readWith(&KnownMethods::subjects, explainsWait);
}

std::optional<std::string> readSecret(const Call& hasSecret) {
  return readWith(&KnownMethods::secrets, hasSecret);
}

std::vector<Awaited> readResults(const Call& producesResult) {
  return readWith(&KnownMethods::results, producesResult);
}

ThreadPool readOwnPool(const Call& runsOwnPool) {
  return readWith(&KnownMethods::pools, runsOwnPool);
}

const KnownMethods::Driver* driverOf(const spi::Class& type) {
  for (const KnownMethods& known : allKnownMethods()) {
    for (const KnownMethods::Driver& driver : known.drivers) {
      if (type.ancestor(driver.className) != nullptr) return &driver;
    }
  }
  return nullptr;
}

const std::vector<std::string_view>& executorClasses() {
  static const std::vector<std::string_view> kNames = [] {
    std::vector<std::string_view> names;
    for (const KnownMethods& known : allKnownMethods()) {
      for (const KnownMethods::ByName& rule : known.byName) {
        if (rule.traits.has(Trait::RunsExecutorLoop)) names.push_back(rule.className);
      }
    }
    return names;
  }();
  return kNames;
}

}  // namespace jdump::javalib
