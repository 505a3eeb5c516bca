#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "jdump/dump.h"
#include "model/method_traits.h"

// What stands behind the public handles. Readers fill it in, and none of it throws.
namespace jdump::backend {

/// A base for interfaces, whose objects are held by address.
class NonCopyable {
 public:
  NonCopyable() = default;
  NonCopyable(const NonCopyable&) = delete;
  NonCopyable& operator=(const NonCopyable&) = delete;
  virtual ~NonCopyable() = default;
};

/// Keeps the values that Result's arrow has lent out of a temporary.
class ResultKeeper : public NonCopyable {
 public:
  template <typename T>
  Result<T> keep(Result<T> result) const {
    result.keeper_ = kept_;
    return result;
  }

 private:
  std::shared_ptr<KeptValues> kept_ = std::make_shared<KeptValues>();
};

struct Class {
  std::string name;
  std::optional<JavaModule> module;
};

struct Method {
  Address id = 0;
  const Class* declaringClass = nullptr;
  std::string name;
  std::string descriptor;
  std::optional<std::string> sourceFile;
  bool isNative = false;
  bool isHidden = false;
  MethodTraits traits = {};
};

struct ImageFacts {
  std::string architecture;
  std::optional<std::int32_t> processId;
  std::uint64_t missingBytes = 0;
  bool isTruncated = false;
  std::optional<std::chrono::microseconds> cpuTime;
  std::vector<ImageThread> threads;
  std::vector<ImageModule> modules;
};

class Image : public NonCopyable {
 public:
  virtual const ImageFacts& facts() const = 0;
  virtual Result<std::vector<std::byte>> read(Address address, std::size_t size) const = 0;
  virtual std::vector<Gap> gaps() const { return {}; }
};

/// What is not known is empty, and `problems` says why.
struct ThreadFacts {
  std::int64_t id = 0;
  std::string name;
  std::optional<bool> daemon;
  std::optional<std::int32_t> priority;
  std::optional<ThreadState> state;
  std::optional<JavaObject> object;
  std::optional<Address> jniEnv;
  std::optional<Address> vmAddress;
  std::optional<std::int32_t> osThreadId;
  const ImageThread* imageThread = nullptr;
  std::vector<StackSection> stackSections;
  bool isVirtual = false;
  bool isNative = false;
  /// A virtual thread's carrier, or the virtual thread on a carrier.
  std::optional<JavaThread> partner;
  std::vector<Problem> problems;
  /// For a dump that has no `imageThread` to give it.
  std::optional<std::chrono::microseconds> cpuTime;
};

class Thread : public NonCopyable {
 public:
  virtual const ThreadFacts& facts() const = 0;
  virtual JavaStack stack(StackDetail detail) const = 0;
  virtual std::optional<Pinning> pinning() const { return std::nullopt; }
  virtual Result<std::optional<Blocker>> blocker() const = 0;
  /// As JavaThread::briefDependencies().
  virtual std::vector<Dependency> dependencies() const { return {}; }
  virtual std::span<const JavaThread> readerCrowd() const { return {}; }
  virtual std::optional<PoolWait> poolWait() const { return std::nullopt; }
  virtual const ThreadPool* pool() const { return nullptr; }
  virtual std::optional<SocketWait> socketWait() const { return std::nullopt; }
  virtual const WaitSubject* waitSubject(const JavaStack& /*stack*/) const { return nullptr; }
  virtual std::optional<std::string> waitSecret(const JavaStack& /*stack*/) const { return {}; }
  virtual std::optional<std::uint64_t> completedTasks() const { return std::nullopt; }
  virtual bool awaitsSignal() const { return false; }
  virtual bool waitsForEverOnPurpose(const JavaStack& /*stack*/) const { return false; }
  virtual bool isBlockedInSignalHandler() const { return false; }
  virtual bool isAsleepInKernel() const { return false; }
};

/// As JavaHeap.
class Heap : public ResultKeeper {
 public:
  virtual Result<std::vector<ClassDefinition>> classes() const = 0;
  virtual Result<HeapRoots> roots() const = 0;
  virtual Result<std::vector<JavaReference>> referencesOf(Address object) const = 0;
  virtual Result<JavaValue> valueOf(Address object, const FieldDefinition& field) const = 0;
  virtual Result<std::uint32_t> lengthOf(Address array) const = 0;
  virtual Result<JavaValue> elementOf(Address array, std::uint32_t index) const = 0;
  virtual Result<std::vector<Problem>> forEachObject(
      const std::function<bool(const JavaObject&, std::uint64_t)>& visit) const = 0;
  virtual Result<Instances> instances(const std::function<bool(JavaClass)>& isWanted,
                                      std::size_t most) const = 0;
  virtual Result<std::vector<Problem>> writeHprof(std::ostream& out) const = 0;
};

class Runtime : public ResultKeeper {
 public:
  virtual const RuntimeDescription& description() const = 0;
  virtual std::span<const JavaThread> threads() const = 0;
  virtual Result<std::vector<OwnedSynchronizer>> ownedSynchronizers() const = 0;
  virtual Result<std::optional<Safepoint>> safepoint() const = 0;
  virtual Health health() const = 0;
  virtual Settings settings() const {
    return {.problems = {{ProblemKind::Unavailable,
                          "system properties and the environment are read only from a core", ""}}};
  }
  virtual Result<Histogram> histogram() const = 0;
  virtual Result<JavaHeap> heap() const = 0;
  virtual Result<MemoryUse> memoryUse() const = 0;
  virtual Result<ObjectContents> inspect(Address object, std::size_t mostElements) const = 0;
  virtual Result<std::vector<WaitOutlook>> waitOutlooks() const { return hasNoHeap(); }
  virtual Result<std::vector<std::vector<Referrer>>> referrersOf(
      std::span<const JavaObject> /*objects*/, std::span<const JavaObject> /*barriers*/) const {
    return hasNoHeap();
  }
  /// Why threads or their locks may be missing. Each makes a report incomplete.
  virtual std::vector<Problem> problems() const = 0;

 private:
  static Problem hasNoHeap() { return {ProblemKind::Unavailable, "the dump has no heap", ""}; }
};

struct Dump {
  DumpFormat format = kCoreFormat;
  std::optional<std::string> time;
  std::optional<SlimDetail> slimDetail;
  std::unique_ptr<Image> image;
  /// If there is none, the last of the problems says why.
  std::unique_ptr<Runtime> runtime;
  std::vector<JavaThread> nativeThreads;
  /// Keeps the native threads alive, unless the runtime does.
  std::unique_ptr<NonCopyable> nativeThreadOwner;
  std::optional<Crash> crash;
  std::optional<Trigger> trigger;
  std::vector<Problem> problems;
};

}  // namespace jdump::backend
