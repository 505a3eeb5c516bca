#include "javalib/jdk/exceptions.h"

#include <algorithm>
#include <map>
#include <unordered_set>

namespace jdump::javalib {
namespace {

constexpr std::string_view kThrowableClass = "java.lang.Throwable";

spi::Object unwrapped(spi::Object throwable) {
  constexpr int kMostWrappers = 8;
  for (int i = 0; i < kMostWrappers; ++i) {
    const std::string& name = throwable.view().name();
    const bool isReflective = name == "java.lang.reflect.InvocationTargetException";
    if (!isReflective && name != "java.util.concurrent.CompletionException" &&
        name != "java.util.concurrent.ExecutionException")
      break;
    const auto cause = throwable.reference(isReflective ? "target" : "cause");
    if (!cause || cause->address() == throwable.address()) break;
    throwable = *cause;
  }
  return throwable;
}

/// Programs, and the JDK as it links a lambda, throw these all the time to find out what there is.
bool isRoutine(const spi::Object& throwable, JavaMethod thrower) {
  return throwable.as("java.lang.ReflectiveOperationException") ||
         throwable.view().name() == "java.security.PrivilegedActionException" ||
         thrower.declaringClass().name().starts_with("java.lang.invoke.");
}

class ExceptionGrouper {
 public:
  explicit ExceptionGrouper(const spi::VmThreads& vm) : vm_(vm) {}

  void add(const spi::Object& object) {
    const bool isThrowable = object.as(kThrowableClass).has_value();
    const auto thrown = isThrowable ? object : failureOf(object);
    if (!thrown) return;
    const FoundException found = readException(vm_, *thrown);
    const spi::Object own(object.heap(), found.object);
    const auto place = std::ranges::find_if(found.stack, [&](const spi::CodePlace& each) {
      return !hasTrait(vm_.locationOf(each).method, Trait::OfJdk);
    });
    if (place == found.stack.end() || isRoutine(own, vm_.locationOf(found.stack.front()).method))
      return;
    const Address cause = own.expect(kThrowableClass).referenceAddress("cause");
    if (cause != found.object) wrapped_.insert(cause);
    FoundExceptionGroup& group = groups_[{own.view().name(), place->method, place->bci}];
    if (group.count == 0) group = {found, 0, false, own.as("java.lang.Error").has_value()};
    if (seen_.insert(found.object).second) ++group.count;
    group.isInFuture = group.isInFuture || !isThrowable;
  }

  std::vector<FoundExceptionGroup> take() {
    constexpr std::size_t kMostGroups = 24;
    std::vector<FoundExceptionGroup> all;
    for (auto& entry : groups_) {
      if (!wrapped_.contains(entry.second.example.object)) all.push_back(std::move(entry.second));
    }
    std::ranges::stable_sort(all, {}, [](const FoundExceptionGroup& each) {
      return std::pair(!each.isInFuture && !each.isError, each.count);
    });
    all.resize(std::min(all.size(), kMostGroups));
    return all;
  }

 private:
  const spi::VmThreads& vm_;
  std::map<std::tuple<std::string, Address, std::optional<std::uint32_t>>, FoundExceptionGroup>
      groups_;
  std::unordered_set<Address> seen_;
  /// The causes of others, which stand for them.
  std::unordered_set<Address> wrapped_;
};

}  // namespace

FoundException readException(const spi::VmThreads& vm, const spi::Object& throwable) {
  constexpr std::ptrdiff_t kNewest = 20;
  constexpr std::ptrdiff_t kOldest = 10;
  const spi::Object own = unwrapped(throwable);
  std::vector<spi::CodePlace> stack = vm.backtraceOf(own);
  // There are few of these, and the test that one has ended may be far down its stack.
  if (std::ssize(stack) > kNewest + kOldest && !own.as("java.lang.OutOfMemoryError"))
    stack.erase(stack.begin() + kNewest, stack.end() - kOldest);
  return {own.address(), std::move(stack)};
}

std::optional<spi::Object> failureOf(const spi::Object& future) {
  constexpr std::int64_t kExceptional = 3;
  if (const auto task = future.as("java.util.concurrent.FutureTask"))
    return task->integer("state") == kExceptional ? task->reference("outcome") : std::nullopt;
  const auto completable = future.as("java.util.concurrent.CompletableFuture");
  const auto result = completable ? completable->reference("result") : std::nullopt;
  if (!result || result->view().name() != "java.util.concurrent.CompletableFuture$AltResult")
    return std::nullopt;
  const auto thrown = result->reference("ex");
  return thrown && !thrown->as("java.util.concurrent.CancellationException") ? thrown
                                                                             : std::nullopt;
}

bool isThrowableOrFuture(const spi::Class& type) {
  return type.ancestor(kThrowableClass) != nullptr ||
         type.ancestor("java.util.concurrent.FutureTask") != nullptr ||
         type.ancestor("java.util.concurrent.CompletableFuture") != nullptr;
}

std::vector<FoundExceptionGroup> groupExceptions(const spi::Heap& heap, const spi::VmThreads& vm,
                                                 std::span<const Address> throwablesAndFutures) {
  constexpr std::size_t kMostRead = 200'000;
  ExceptionGrouper grouper(vm);
  for (const Address object :
       throwablesAndFutures.first(std::min(throwablesAndFutures.size(), kMostRead))) {
    // What garbage refers to may be gone.
    spi::probe([&] { grouper.add({heap, object}); });
  }
  return grouper.take();
}

}  // namespace jdump::javalib
