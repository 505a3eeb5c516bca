#include "hprof/reader.h"

#include <algorithm>

#include "hprof/threads.h"
#include "javalib/jdk/collections.h"
#include "javalib/jdk/launch.h"
#include "javalib/jdk/strings.h"
#include "javalib/jdk/system_properties.h"

namespace jdump::hprof {
namespace {

/// What the JDK's classes know of the VM. It is worked out once, so that a slim core has none of
/// the other properties.
struct VmFacts {
  std::optional<std::string> name;
  std::optional<std::string> version;
  std::optional<std::string> application;
  std::optional<std::uint64_t> maxHeapBytes;
};

void codeParts(spi::Record& record, VmFacts& facts) {
  record(facts.name, facts.version, facts.application, facts.maxHeapBytes);
}

// Unless it is given, the limit of direct memory is Runtime.maxMemory().
std::optional<std::uint64_t> readMaxHeap(const spi::Heap& heap) {
  const spi::Class* vm = heap.findBootClass("jdk.internal.misc.VM");
  if (vm == nullptr) vm = heap.findBootClass("sun.misc.VM");
  const spi::Field* limit = vm != nullptr ? vm->findField("directMemory", true) : nullptr;
  auto saved =
      limit != nullptr ? spi::Object::inStatic(heap, vm->name(), "savedProps") : std::nullopt;
  if (saved && saved->has("m")) saved = saved->reference("m");
  const auto entries = saved ? javalib::firstEntries(*saved, 100'000) : std::nullopt;
  if (!entries) return std::nullopt;
  for (const javalib::CollectionEntry& entry : *entries) {
    if (javalib::readString({heap, entry.key.value_or(0)}) == "sun.nio.MaxDirectMemorySize" &&
        javalib::readString({heap, entry.value}) != "-1")
      return std::nullopt;
  }
  return heap.memory().word(vm->staticBase() + limit->offset);
}

VmFacts readVmFacts(const spi::Heap& heap) {
  const std::vector<Setting> properties =
      heap.gaps()
          .readDetail("the system properties", [&] { return javalib::systemPropertiesOf(heap); })
          .value_or(std::vector<Setting>());
  const auto property = [&](std::string_view name) {
    const auto found = std::ranges::find(properties, name, &Setting::name);
    return found != properties.end() ? std::optional(found->value) : std::nullopt;
  };
  VmFacts facts{property("java.vm.name"), property("java.runtime.version"), std::nullopt,
                heap.gaps().readDetail("the heap's limit", [&] { return readMaxHeap(heap); })};
  if (const auto command = property("sun.java.command"))
    facts.application = javalib::applicationIn(*command, property("java.class.path"));
  return facts;
}

class DumpedJvm final : public spi::Jvm {
 public:
  DumpedJvm(const spi::Process& process, Catalog catalog)
      : catalog_(std::move(catalog)),
        heap_(process, catalog_),
        facts_(process
                   .section("the VM of a heap dump", "the VM's description",
                            [&] { return spi::Section::of(readVmFacts(heap_), 1); })
                   .as<VmFacts>(1)) {}

  const spi::Heap& heap() const override { return heap_; }
  const spi::HeapLayout& heapLayout() const override { return heap_; }
  spi::VmThreads& threads() override { return threads_; }

  RuntimeDescription describe() const override {
    // Only jdump itself writes such a file of OpenJ9.
    const bool isOpenJ9 = facts_.name.value_or("").find("J9") != std::string::npos;
    return {isOpenJ9 ? "openj9" : "hotspot",
            isOpenJ9 ? "OpenJ9" : "HotSpot",
            facts_.version,
            facts_.application,
            std::nullopt,
            facts_.maxHeapBytes,
            {}};
  }

  Health health() const override {
    Health health{.collections =
                      Problem{ProblemKind::Unavailable, "a heap dump does not record them", ""}};
    if (facts_.maxHeapBytes) health.heap = {catalog_.usedBytes, *facts_.maxHeapBytes};
    return health;
  }

  // The file does not say what ran out. Metaspace does so as a class is defined.
  std::optional<spi::RecordedCrash> recordedCrash() const override {
    const auto thread = std::ranges::find_if(threads_.all(), &DumpedThread::ranOutOfMemory);
    if (thread == threads_.all().end()) return std::nullopt;
    const JavaStack stack = thread->walkStack({}, nullptr);
    const bool definesClass = !stack.frames.empty() &&
                              stack.frames.front().location.method.isNative() &&
                              stack.frames.front().location.method.name().starts_with("define");
    return spi::RecordedCrash{{.cause = Crash::Cause::OutOfMemory,
                               .message = definesClass ? "Metaspace" : "Java heap space"},
                              {.id = thread->facts.id}};
  }

  std::optional<spi::VmSafepoint> safepoint() const override { return std::nullopt; }
  spi::VmMemory nativeMemory(spi::Gaps& /*gaps*/) const override { return {}; }
  std::optional<MemoryLimit> memoryLimit() const override { return std::nullopt; }
  std::optional<std::int32_t> failingThread() const override { return std::nullopt; }
  bool ownsCode(Address /*pc*/) const override { return false; }
  void explain(Crash& /*crash*/) const override {}

 private:
  Catalog catalog_;
  DumpedHeap heap_;
  VmFacts facts_;
  DumpedThreads threads_{heap_, catalog_};
};

}  // namespace

std::unique_ptr<spi::Jvm> Reader::read(spi::Process& process) const {
  const auto section = process.sections().find(Catalog::kSection);
  if (section == process.sections().end()) return nullptr;
  return std::make_unique<DumpedJvm>(process, Catalog::decode(spi::orThrow(section->second)));
}

}  // namespace jdump::hprof
