#include "j9/reader.h"

#include <algorithm>

#include "j9/gc/heap_layout.h"
#include "j9/gc/synchronizer_lists.h"
#include "j9/threads/thread_source.h"
#include "j9/vm/dump_event.h"
#include "j9/vm/error_frames.h"
#include "j9/vm/health.h"
#include "j9/vm/native_memory.h"
#include "j9/vm/release_rules.h"
#include "j9/vm/vm_description.h"
#include "spi/x86_64_registers.h"
#include "util/text.h"

namespace jdump::j9 {
namespace {

bool isNamedLike(const spi::Module* module, std::string_view prefix) {
  return module != nullptr && util::fileNameOf(module->facts().path).starts_with(prefix);
}

class OpenJ9Jvm final : public spi::Jvm {
 public:
  OpenJ9Jvm(const spi::Process& process, std::unique_ptr<const Vm> vm)
      : process_(process), vm_(std::move(vm)) {}

  const spi::Heap& heap() const override { return heap_; }
  const spi::HeapLayout& heapLayout() const override { return layout_; }
  spi::VmThreads& threads() override { return threads_; }
  RuntimeDescription describe() const override { return describeVm(*vm_); }
  Health health() const override { return readHealth(*vm_); }
  std::optional<std::vector<Address>> listedLocks() const override {
    return listLocks(*vm_, heap_, threads_.context().structs.all());
  }
  spi::VmMemory nativeMemory(spi::Gaps& gaps) const override {
    return readNativeMemory(*vm_, gaps);
  }
  std::optional<MemoryLimit> memoryLimit() const override { return readMemoryLimit(*vm_); }

  std::optional<Trigger> trigger() const override {
    return event_ ? event_->trigger() : std::nullopt;
  }

  // OpenJ9 calls a safepoint exclusive access.
  std::optional<spi::VmSafepoint> safepoint() const override {
    if (vm_->field("exclusiveAccessState") == vm_->ddr.constant("J9_XACCESS_NONE"))
      return std::nullopt;
    spi::VmSafepoint safepoint{.reached = !vm_->isStoppingThreads()};
    // A stop for the sake of the dump says nothing of the program.
    if (safepoint.reached && vm_->rasField("tid") != 0) return std::nullopt;
    for (const Address thread : threads_.context().structs.all()) {
      if (!safepoint.reached && threads_.context().structs.isRunning(thread))
        safepoint.notStopped.push_back({.structure = thread});
    }
    return safepoint;
  }

  std::optional<std::int32_t> failingThread() const override {
    if (hasCaughtAbort() || (event_ && event_->isFailure()))
      return process_.facts().threads.front().id;
    return vm_->gaps.readDetail(
        "which thread was reporting a fatal error", [&]() -> std::optional<std::int32_t> {
          const Address record = vm_->rasField("crashInfo");
          if (record == 0) return std::nullopt;
          return static_cast<std::int32_t>(
              vm_->ddr.member("J9RASCrashInfo::failingThreadID").read(record));
        });
  }
  bool hasCaughtAbort() const override { return event_ && event_->kind == DumpEvent::Abort; }
  bool ownsCode(Address pc) const override { return isNamedLike(process_.moduleAt(pc), "libj9"); }
  void explain(Crash& crash) const override {
    if (event_) event_->explain(crash);
    if (!crash.thread || crash.cause == Crash::Cause::External) return;
    if (const auto thread = crash.thread->vmAddress(); thread && !crash.thread->isNative())
      crash.compiling = vm_->gaps.readDetail("the method that was being compiled",
                                             [&] { return methodBeingCompiled(*thread); });
    if (crash.signal == "SIGTRAP")
      explainJitAssertion(crash.thread->stack({.nativeFrames = true}).nativeFrames, crash);
  }

 private:
  std::optional<std::string> methodBeingCompiled(Address thread) const {
    const Address address = vm_->ddr.member("J9VMThread::jitMethodToBeCompiled").read(thread);
    if (address == 0) return std::nullopt;
    const Method& method = threads_.context().frames.methods.at(address);
    return method.holder->name() + "." + method.record.name;
  }

  std::optional<DumpEvent> readEvent() const {
    if (!process_.wasForked()) return std::nullopt;
    const ImageThread& dumper = process_.facts().threads.front();
    const auto sp = process_.topFrame(dumper).registers.at(process_.architecture().sp);
    const Address thread = threads_.withOsThreadId(dumper.id);
    return sp ? findDumpEvent(*vm_, heap_, thread, *sp) : std::nullopt;
  }

  const spi::Process& process_;
  std::unique_ptr<const Vm> vm_;
  ObjectHeap heap_{*vm_};
  ThreadSource threads_{process_, *vm_, heap_};
  HeapLayout layout_{threads_.context()};
  std::optional<DumpEvent> event_ = vm_->gaps.readEvidence(
      "the event for which the VM made the dump", [&] { return readEvent(); });
};

/// The J9RAS structure of a VM that had been made. Without compressed references it lies in
/// libj9vm.
std::vector<Address> searchForRas(const spi::Process& process, const spi::Module* library) {
  constexpr std::string_view kEyecatcher("J9VMRAS\0\x55\xaa\x55\xaa\x55\xaa\x55\xaa", 16);
  constexpr Address kStep = 64 << 10;
  const spi::Memory& memory = process.memory();
  std::vector<spi::AddressRange> ranges = process.dumpedRanges();
  std::stable_partition(ranges.begin(), ranges.end(), [&](const spi::AddressRange& range) {
    return library != nullptr && process.moduleAt(range.begin) == library;
  });
  for (const spi::AddressRange& range : ranges) {
    for (Address begin = range.begin; begin < range.end; begin += kStep) {
      const std::string bytes =
          memory.text(begin, std::min(kStep + kEyecatcher.size(), range.end - begin));
      for (std::size_t at = 0; (at = bytes.find(kEyecatcher, at)) != std::string::npos; ++at) {
        if (memory.tryWord(memory.tryWord(begin + at + rules::kVmInRas).value_or(0)))
          return {begin + at};
      }
    }
  }
  return {};
}

std::string readBlob(const spi::Process& process, Address ras, const spi::Module* library) {
  const spi::Memory& memory = process.memory();
  const Address address =
      memory.u32(ras + 16) >= rules::kFirstRasWithBlob ? memory.word(ras + rules::kBlobInRas) : 0;
  auto blob = address != 0
                  ? process.gapLog().readDetail("the core's own copy of the DDR blob",
                                                [&] { return Ddr::blobAt(memory, address); })
                  : std::nullopt;
  if (!blob && library != nullptr) blob = library->fileBeside("j9ddr.dat");
  if (blob) return std::move(*blob);
  throw spi::Failure(
      {ProblemKind::Unavailable,
       "the core is of OpenJ9, but lacks the DDR blob that describes the VM's structures",
       "name that very JDK, with its j9ddr.dat, with --jdk DIR"});
}

const FrameLayout& frameLayoutFor(const spi::Architecture& architecture) {
  if (architecture.name == spi::x86_64::kName) return x8664FrameLayout();
  throw spi::Failure({ProblemKind::Unavailable,
                      fmt::format("the core is of OpenJ9 on {}, of which only the native threads "
                                  "can be read, and no Java thread, lock or object",
                                  architecture.name),
                      "a javacore of that VM has its Java threads and locks"});
}

}  // namespace

bool Reader::reportsError(const NativeFrame& frame) const { return isErrorFrame(frame); }

std::unique_ptr<spi::Jvm> Reader::read(spi::Process& process) const {
  const spi::Module* library = nullptr;
  for (const spi::Module* module : process.modules()) {
    if (isNamedLike(module, "libj9vm")) library = module;
  }
  // The search may read the whole core, so it is skipped for a process that lacks libj9vm.
  if (library == nullptr && !process.modules().empty()) return nullptr;
  // A VM has many threads, so a core with only one is of the child that the VM forked, even if
  // nothing more can be read.
  const auto& threads = process.facts().threads;
  if (library != nullptr && threads.size() == 1)
    process.wasForkedBy(std::nullopt, threads.front().id);
  const auto found = process.search(spi::kVmSearch, [&] { return searchForRas(process, library); });
  if (found.empty() && library != nullptr)
    spi::unavailable("the process had loaded OpenJ9, but the core shows no VM");
  if (found.empty()) return nullptr;
  const FrameLayout& frames = frameLayoutFor(process.architecture());
  const Address ras = found.front();
  const spi::Memory& memory = process.memory();
  auto vm =
      std::make_unique<const Vm>(memory, process.gapLog(), frames, readBlob(process, ras, library),
                                 memory.word(ras + rules::kVmInRas));
  if (vm->field("j9ras") != ras) spi::corrupt("the DDR blob does not describe this VM");
  const auto processId = static_cast<std::int32_t>(vm->rasField("pid"));
  const auto dumper = static_cast<std::int32_t>(vm->rasField("tid"));
  if (threads.size() == 1 && dumper != 0) process.wasForkedBy(processId, dumper);
  runtime::useIdsFromInsideNamespace(process, ThreadStructs(*vm).identities());
  return std::make_unique<OpenJ9Jvm>(process, std::move(vm));
}

}  // namespace jdump::j9
