#include "hotspot/reader.h"

#include "hotspot/gc/heap_layout.h"
#include "hotspot/threads/thread_source.h"
#include "hotspot/vm/build_name.h"
#include "hotspot/vm/error_reports.h"
#include "hotspot/vm/failed_request.h"
#include "hotspot/vm/fatal_error.h"
#include "hotspot/vm/health.h"
#include "hotspot/vm/memory_limit.h"
#include "hotspot/vm/native_memory.h"
#include "hotspot/vm/safepoint.h"
#include "hotspot/vm/shared_archive.h"
#include "hotspot/vm/vm_description.h"
#include "spi/aarch64_registers.h"
#include "spi/x86_64_registers.h"

namespace jdump::hotspot {
namespace {

class HotSpotJvm final : public spi::Jvm {
 public:
  HotSpotJvm(std::unique_ptr<const Vm> vm, std::unique_ptr<const ObjectHeap> heap)
      : vm_(std::move(vm)), heap_(std::move(heap)) {}

  const spi::Heap& heap() const override { return *heap_; }
  const spi::HeapLayout& heapLayout() const override { return layout_; }
  spi::VmThreads& threads() override { return threads_; }
  RuntimeDescription describe() const override { return describeVm(*vm_, heap_->collector()); }
  Health health() const override { return readHealth(*vm_, heap_->collector()); }

  std::optional<spi::VmSafepoint> safepoint() const override {
    return readSafepoint(*vm_, heap_->collector(), threads_.context().structs);
  }
  spi::VmMemory nativeMemory(spi::Gaps& gaps) const override {
    return readNativeMemory(*vm_, threads_.context().frames.code, gaps);
  }
  std::optional<MemoryLimit> memoryLimit() const override { return readMemoryLimit(*vm_); }

  std::optional<std::int32_t> failingThread() const override { return findFailingThread(*vm_); }
  bool failedWithoutSignal() const override { return recordsErrorWithoutSignal(*vm_); }
  bool ownsCode(Address pc) const override { return vm_->process.moduleAt(pc) == &vm_->libjvm; }
  void explain(Crash& crash) const override {
    notePendingException(*vm_, heap(), crash);
    noteCompilation(*vm_, threads_.context().frames.methods, crash);
    explainCrash(*vm_, crash);
    noteFailedRequest(*vm_, crash);
  }

 private:
  std::unique_ptr<const Vm> vm_;
  std::unique_ptr<const ObjectHeap> heap_;
  ThreadSource threads_{*vm_, *heap_};
  HeapLayout layout_{threads_.context()};
};

/// The record of a fatal error needs neither the heap nor the threads.
class BareFatalErrors final : public spi::FatalErrors {
 public:
  BareFatalErrors(const spi::Process& process, const spi::Module& libjvm, const Cpu& cpu)
      : vm_(process, libjvm, cpu) {}

  std::optional<std::int32_t> failingThread() const override { return findFailingThread(vm_); }
  bool failedWithoutSignal() const override { return recordsErrorWithoutSignal(vm_); }
  bool ownsCode(Address pc) const override { return vm_.process.moduleAt(pc) == &vm_.libjvm; }
  void explain(Crash& crash) const override { explainCrash(vm_, crash); }

 private:
  Vm vm_;
};

const Cpu& cpuFor(const spi::Architecture& architecture) {
  if (architecture.name == spi::x86_64::kName) return x8664Cpu();
  if (architecture.name == spi::aarch64::kName) return aarch64Cpu();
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

bool Reader::reportsError(const NativeFrame& frame) const { return isErrorFrame(frame); }

std::unique_ptr<spi::FatalErrors> Reader::readFatalErrors(const spi::Process& process) const {
  const spi::Module* libjvm = findLibjvm(process);
  if (libjvm == nullptr) return nullptr;
  return std::make_unique<BareFatalErrors>(process, *libjvm, cpuFor(process.architecture()));
}

std::unique_ptr<spi::Jvm> Reader::read(spi::Process& process) const {
  const spi::Module* libjvm = findLibjvm(process);
  if (libjvm == nullptr) return nullptr;
  auto vm = std::make_unique<const Vm>(process, *libjvm, cpuFor(process.architecture()));
  if (vm->tables.member("Universe::_collectedHeap").read() == 0)
    spi::unavailable("the VM was starting, and had not yet made its heap");
  attachSharedArchives(*vm, process);
  const ThreadStructs threads(*vm);
  if (threads.all().empty()) spi::unavailable("the VM was starting, and had no Java thread yet");
  runtime::useIdsFromInsideNamespace(process, threads.identities());
  auto heap = std::make_unique<const ObjectHeap>(*vm);
  for (const Address table : heap->barriers().sparseTables()) {
    process.declarePrivateMapping(table);
  }
  return std::make_unique<HotSpotJvm>(std::move(vm), std::move(heap));
}

}  // namespace jdump::hotspot
