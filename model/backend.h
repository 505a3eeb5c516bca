#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "jdump/dump.h"
#include "model/traits.h"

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

/// Keeps alive the values that Result's arrow has lent out of a temporary.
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
  Traits traits = {};
};

struct Method {
  Address id = 0;
  const Class* declaringClass = nullptr;
  std::string name;
  std::string descriptor;
  std::optional<std::string> sourceFile;
  bool isNative = false;
  bool isHidden = false;
  Traits traits = {};
};

/// The bytes of a TCP connection that the kernel holds.
struct SocketBacklog {
  std::uint16_t localPort = 0;
  std::uint16_t peerPort = 0;
  std::uint64_t unsent = 0;
  std::uint64_t unread = 0;
};

/// What the kernel has counted of a process. A limit of 0 stands for none.
struct ProcessCounts {
  std::uint64_t residentBytes = 0;
  /// The part of that which is of files.
  std::uint64_t fileBytes = 0;
  std::uint64_t containerLimit = 0;
  std::uint64_t threadLimit = 0;
  std::uint64_t openFiles = 0;
  std::uint64_t fileLimit = 0;
};

struct ImageFacts {
  std::string architecture;
  std::optional<std::int32_t> processId;
  std::uint64_t missingBytes = 0;
  bool isTruncated = false;
  std::optional<std::chrono::microseconds> cpuTime;
  /// The TCP ports on which the process listened. Only a capture records them.
  std::optional<std::vector<std::uint16_t>> listeningPorts = {};
  /// Those of its connections that had unsent bytes. Only a capture records them.
  std::vector<SocketBacklog> backlogs = {};
  /// Only a capture records them.
  std::optional<ProcessCounts> counts = {};
  std::optional<std::int32_t> exitStatus = {};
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

/// Where a call lies in its method's flow of control.
struct CallLoop {
  bool isInLoop = false;
  /// Whether the loop does more than repeat the call and test a condition: before it, and after it.
  bool worksBefore = false;
  bool worksAfter = false;
  /// Whether a loop follows the call, as it does a worker's first task.
  bool leadsToLoop = false;
  /// Whether no test or other call lies between it and the start of a synchronized block.
  bool isUnconditional = false;
};

/// What a running loop works on.
struct LoopData {
  struct Number {
    std::string field;
    std::int64_t value = 0;
    /// The value is the length of an array, or the size of a collection.
    bool isSize = false;
  };
  struct Cycle {
    /// "HashMap$Node.next".
    std::string field;
    std::size_t length = 0;
  };

  /// The nearest `this` that has numbers.
  std::optional<JavaObject> receiver = {};
  std::vector<Number> numbers = {};
  /// Among objects that the thread's frames refer to.
  std::optional<Cycle> cycle = {};
};

/// What the Java objects around a thread say of it, as JavaThread's functions of the same names. A
/// read that fails gives "none" only together with a Gap, which makes a report incomplete.
class ThreadObjects : public NonCopyable {
 public:
  virtual std::optional<Pinning> pinning() const = 0;
  virtual std::span<const JavaThread> readerCrowd() const = 0;
  virtual std::optional<PoolWait> poolWait() const = 0;
  virtual const ThreadPool* pool() const = 0;
  virtual const WaitSubject* waitSubject(const JavaStack& stack) const = 0;
  virtual std::optional<std::string> waitSecret(const JavaStack& stack) const = 0;
  virtual std::optional<std::uint64_t> completedTasks() const = 0;
  virtual bool awaitsSignal() const = 0;
  virtual bool waitsForEverOnPurpose(const JavaStack& stack) const = 0;
  /// Looks for `this` in that many of the newest frames.
  virtual LoopData loopData(std::size_t frames) const = 0;
  /// The classes of the first tasks that wait in the queue of its pool.
  virtual std::vector<JavaClass> queuedTaskClasses(std::size_t most) const = 0;

  // These three are for the thread's own frames.
  virtual std::optional<CallLoop> loopAround(const JavaLocation& call) const = 0;
  /// The name of the jar that the method is from, without its folder.
  virtual std::optional<std::string> jarOf(JavaMethod method) const = 0;
  /// Whether the method's class has a Selector in a field.
  virtual bool hasSelector(JavaMethod method) const = 0;
};

/// Nothing here has a default: a reader gives each answer, or says why it cannot.
class Thread : public NonCopyable {
 public:
  virtual const ThreadFacts& facts() const = 0;
  virtual JavaStack stack(StackDetail detail) const = 0;
  virtual Result<std::optional<Blocker>> blocker() const = 0;
  /// As JavaThread::briefDependencies().
  virtual std::vector<Dependency> dependencies() const = 0;
  virtual std::optional<SocketWait> socketWait() const = 0;
  virtual Result<const ThreadObjects*> objects() const = 0;
  /// For a method of one of its frames.
  virtual CodeOwner ownerOf(JavaMethod method) const = 0;
  virtual Result<bool> isBlockedInSignalHandler() const = 0;
  virtual Result<bool> isAsleepInKernel() const = 0;
};

/// As JavaObject.
class Objects : public NonCopyable {
 public:
  /// `exactly` tells the field from others of its name, and may be null.
  virtual Result<JavaValue> fieldOf(Address object, std::string_view name,
                                    const FieldDefinition* exactly) const = 0;
  virtual Result<std::uint32_t> lengthOf(Address array) const = 0;
  virtual Result<JavaValue> elementOf(Address array, std::uint32_t index) const = 0;
  virtual Result<std::string> textOf(Address string) const = 0;
};

/// As JavaHeap.
class Heap : public ResultKeeper {
 public:
  virtual const Objects& objects() const = 0;
  virtual Result<std::vector<ClassDefinition>> classes() const = 0;
  virtual Result<HeapRoots> roots() const = 0;
  virtual Result<std::vector<JavaReference>> referencesOf(Address object) const = 0;
  virtual Result<std::vector<Problem>> forEachObject(
      const std::function<bool(const JavaObject&, std::uint64_t)>& visit) const = 0;
  virtual Result<Instances> instances(const std::function<bool(JavaClass)>& isWanted,
                                      std::size_t most) const = 0;
  virtual Result<std::vector<Waste>> waste() const = 0;
  virtual Result<std::vector<Problem>> writeHprof(std::ostream& out) const = 0;
};

class Runtime : public ResultKeeper {
 public:
  virtual const RuntimeDescription& description() const = 0;
  virtual std::span<const JavaThread> threads() const = 0;
  virtual Result<std::vector<OwnedSynchronizer>> ownedSynchronizers() const = 0;
  virtual Result<std::optional<Safepoint>> safepoint() const = 0;
  virtual Health health() const = 0;
  virtual Settings settings() const = 0;
  virtual Result<Histogram> histogram() const = 0;
  virtual Result<JavaHeap> heap() const = 0;
  virtual Result<MemoryUse> memoryUse() const = 0;
  virtual Result<ObjectContents> inspect(Address object, std::size_t mostElements) const = 0;
  virtual Result<std::vector<WaitOutlook>> waitOutlooks() const = 0;
  virtual Result<std::vector<std::vector<Referrer>>> referrersOf(
      std::span<const JavaObject> objects, std::span<const JavaObject> barriers) const = 0;
  virtual Result<std::vector<FailureSign>> failuresNear(JavaThread waiter) const = 0;
  virtual Result<std::vector<ExceptionGroup>> exceptionsInHeap() const = 0;
  virtual Result<std::vector<PendingStage>> stagesAwaitedBy(JavaThread waiter) const = 0;
  virtual Result<std::vector<OpenTransaction>> openTransactions() const = 0;
  virtual Result<bool> hasTasks() const = 0;
  virtual Result<const Tasks*> tasks() const = 0;
  /// Why threads or their locks may be missing. Each makes a report incomplete.
  virtual std::vector<Problem> problems() const = 0;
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

/// The way from a handle to what stands behind it, for what the library's users are not shown.
struct Access {
  static const Class& of(JavaClass type) { return *type.record_; }
  static const Method& of(JavaMethod method) { return *method.record_; }
  static const Image& of(const jdump::Image& image) { return *image.image_; }
  static const Thread& of(JavaThread thread) { return *thread.thread_; }
};

}  // namespace jdump::backend

namespace jdump {

inline bool hasTrait(JavaMethod method, Trait trait) {
  return backend::Access::of(method).traits.has(trait);
}
inline CodeOwner ownerOf(JavaThread thread, JavaMethod method) {
  return hasTrait(method, Trait::OfJdk) ? CodeOwner::Jdk
                                        : backend::Access::of(thread).ownerOf(method);
}
inline bool hasTrait(std::optional<JavaClass> type, Trait trait) {
  return type && backend::Access::of(*type).traits.has(trait);
}

}  // namespace jdump
