#include "hotspot/reader.h"

#include "hotspot/build_name.h"
#include "hotspot/fatal_error.h"
#include "hotspot/health.h"
#include "hotspot/histogram.h"
#include "hotspot/owned_synchronizers.h"
#include "hotspot/safepoint.h"
#include "hotspot/shared_archive.h"
#include "hotspot/threads.h"
#include "hotspot/vm_description.h"
#include "javalib/inspection.h"

namespace jdump::hotspot {
namespace {

class Runtime final : public spi::Runtime {
 public:
  Runtime(std::unique_ptr<const Vm> vm, std::unique_ptr<const ObjectHeap> heap)
      : vm_(std::move(vm)), ownedHeap_(std::move(heap)) {}

  const RuntimeDescription& description() const override { return description_; }
  std::span<const JavaThread> threads() const override { return threads_.all(); }

  Result<std::vector<OwnedSynchronizer>> ownedSynchronizers() const override {
    return spi::attempt([&] { return findOwnedSynchronizers(threads_); });
  }

  Result<std::optional<Safepoint>> safepoint() const override {
    return spi::attempt([&] { return readSafepoint(threads_); });
  }

  Health health() const override { return readHealth(*vm_, heap_.collector()); }

  Result<Histogram> histogram() const override {
    return spi::attempt([&] { return countObjects(threads_); });
  }

  Result<ObjectContents> inspect(Address object, std::size_t mostElements) const override {
    return spi::attempt([&] {
      if (heap_.collector().mayBeCompacting)
        spi::unavailable("a collection may have been moving the objects");

      if (object % heap_.alignment() != 0 || !heap_.hasClass(object))
        spi::corrupt("there is no object at {:#x}", object);
      return javalib::inspect(heap_, object, mostElements);
    });
  }

  std::vector<Problem> problems() const override {
    std::vector<Problem> problems = threads_.problems();
    if (heap_.collector().mayBeCompacting) {
      problems.push_back({ProblemKind::Unavailable,
                          "the core was taken in a collection that may have been compacting the "
                          "heap, so locks have no classes and some threads may have no names",
                          "take another core, if the process still runs"});
    }
    return problems;
  }

  std::optional<std::int32_t> failingThread() const override { return findFailingThread(threads_); }
  bool owns(Address pc) const override { return vm_->process.moduleAt(pc) == &vm_->libjvm; }
  void explain(Crash& crash) const override { explainCrash(threads_, crash); }

  std::optional<std::string> nameOf(const ImageThread& thread) const override {
    return threads_.list.nameOfOwnThread(thread);
  }

 private:
  std::unique_ptr<const Vm> vm_;
  std::unique_ptr<const ObjectHeap> ownedHeap_;
  const ObjectHeap& heap_ = *ownedHeap_;
  Threads threads_{*vm_, heap_};
  RuntimeDescription description_ = describeVm(*vm_, heap_.collector());
};

const Cpu& cpuFor(const spi::Architecture& architecture) {
  if (&architecture == &spi::x8664()) return x8664Cpu();
  spi::unavailable("HotSpot's frames on {} cannot be read", architecture.name);
}

/// Throws if the core lacks the pages that would tell.
bool isLibjvm(const spi::Process& process, const spi::Module& module) {
  const auto exportsTables = spi::attempt([&] { return VmTables::areIn(module); });
  if (exportsTables || !module.facts().path.ends_with("/libjvm.so"))
    return exportsTables.valueOr(false);
  Problem problem = exportsTables.problem();
  if (const auto build = findBuildName(process.memory(), module.facts())) {
    problem.message += "; the VM was HotSpot " + *build;
  }
  throw spi::Failure(problem);
}

const spi::Module* findLibjvm(const spi::Process& process) {
  for (const spi::Module* module : process.modules()) {
    if (isLibjvm(process, *module)) return module;
  }
  return nullptr;
}

}  // namespace

std::unique_ptr<spi::Runtime> Reader::read(spi::Process& process) const {
  const spi::Module* libjvm = findLibjvm(process);
  if (libjvm == nullptr) return nullptr;
  auto vm = std::make_unique<const Vm>(process, *libjvm, cpuFor(process.architecture()));
  attachSharedArchives(*vm, process);
  auto heap = std::make_unique<const ObjectHeap>(*vm);
  for (const Address table : heap->references().sparseTables()) {
    process.declarePrivateMapping(table);
  }
  return std::make_unique<Runtime>(std::move(vm), std::move(heap));
}

}  // namespace jdump::hotspot
