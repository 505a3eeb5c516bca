#include "j9/reader.h"

#include <algorithm>

#include "j9/dump_event.h"
#include "j9/health.h"
#include "j9/heap_walk.h"
#include "j9/owned_synchronizers.h"
#include "j9/release_rules.h"
#include "j9/threads.h"
#include "j9/vm_description.h"
#include "javalib/inspection.h"

namespace jdump::j9 {
namespace {

bool isNamedLike(const spi::Module* module, std::string_view prefix) {
  const std::string_view path = module != nullptr ? module->facts().path : std::string_view();
  return path.substr(path.rfind('/') + 1).starts_with(prefix);
}

std::uint64_t rasField(const Vm& vm, std::string_view name) {
  return vm.ddr.member(fmt::format("J9RAS::{}", name)).read(vm.field("j9ras"));
}

class Runtime final : public spi::Runtime {
 public:
  Runtime(const spi::Process& process, std::unique_ptr<const Vm> vm)
      : process_(process), vm_(std::move(vm)) {}

  const RuntimeDescription& description() const override { return description_; }
  std::span<const JavaThread> threads() const override { return threads_.index.all(); }
  std::vector<Problem> problems() const override { return threads_.problems; }

  Result<std::vector<OwnedSynchronizer>> ownedSynchronizers() const override {
    return spi::attempt([&] { return findOwnedSynchronizers(threads_); });
  }

  Result<std::optional<Safepoint>> safepoint() const override {
    return spi::attempt([&] { return readExclusiveAccess(); });
  }

  Health health() const override { return readHealth(*vm_); }

  Result<Histogram> histogram() const override {
    return spi::attempt([&] { return countObjects(threads_); });
  }

  Result<ObjectContents> inspect(Address object, std::size_t mostElements) const override {
    return spi::attempt([&] {
      if (!heap_.hasClass(object)) spi::corrupt("there is no object at {:#x}", object);
      return javalib::inspect(heap_, object, mostElements);
    });
  }

  std::optional<std::int32_t> failingThread() const override {
    if (hasCaughtAbort() || (event_ && event_->isFailure()))
      return process_.facts().threads.front().id;
    return spi::ifReadable([&] {
      return static_cast<std::int32_t>(
          vm_->ddr.member("J9RASCrashInfo::failingThreadID").read(rasField(*vm_, "crashInfo")));
    });
  }

  bool hasCaughtAbort() const override { return event_ && event_->kind == DumpEvent::Abort; }

  bool owns(Address pc) const override { return isNamedLike(process_.moduleAt(pc), "libj9"); }

  void explain(Crash& crash) const override {
    if (event_) event_->explain(crash);
  }
  std::optional<std::string> nameOf(const ImageThread& /*thread*/) const override {
    return std::nullopt;
  }

 private:
  std::optional<DumpEvent> readEvent() const {
    if (!process_.wasForked()) return std::nullopt;
    const ImageThread& dumper = process_.facts().threads.front();
    const auto sp = process_.topFrame(dumper).registers.at(process_.architecture().sp);
    for (const JavaThread thread : threads()) {
      if (sp && thread.osThreadId() == dumper.id)
        return findDumpEvent(*vm_, heap_, *thread.vmAddress(), *sp);
    }
    return std::nullopt;
  }

  std::optional<Safepoint> readExclusiveAccess() const {
    const std::uint64_t state = vm_->field("exclusiveAccessState");
    if (state == vm_->ddr.constant("J9_XACCESS_NONE")) return std::nullopt;
    Safepoint safepoint{state != vm_->ddr.constant("J9_XACCESS_PENDING"), std::nullopt, {}};
    // A stop for the sake of the dump says nothing of the program.
    if (safepoint.reached && rasField(*vm_, "tid") != 0) return std::nullopt;
    for (const Address thread : threads_.list.all()) {
      if (!safepoint.reached && threads_.list.isRunning(thread))
        safepoint.notStopped.push_back(threads_.running(thread).value());
    }
    return safepoint;
  }

  const spi::Process& process_;
  std::unique_ptr<const Vm> vm_;
  ObjectHeap heap_{*vm_};
  Threads threads_{process_, *vm_, heap_};
  RuntimeDescription description_ = describeVm(*vm_);
  std::optional<DumpEvent> event_ =
      spi::ifReadable([&] { return readEvent(); }).value_or(std::nullopt);
};

/// The J9RAS structure of a VM that had been made. With full references it is in the library.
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

std::string readBlob(const spi::Memory& memory, Address ras, const spi::Module* library) {
  const Address address =
      memory.u32(ras + 16) >= rules::kFirstRasWithBlob ? memory.word(ras + rules::kBlobInRas) : 0;
  auto blob =
      address != 0 ? spi::ifReadable([&] { return Ddr::blobAt(memory, address); }) : std::nullopt;
  if (!blob && library != nullptr) blob = library->fileBeside("j9ddr.dat");
  if (blob) return std::move(*blob);
  throw spi::Failure(
      {ProblemKind::Unavailable,
       "the core is of OpenJ9, but lacks the DDR blob that describes the VM's structures",
       "name that very JDK, with its j9ddr.dat, with --jdk DIR"});
}

}  // namespace

std::unique_ptr<spi::Runtime> Reader::read(spi::Process& process) const {
  const spi::Module* library = nullptr;
  for (const spi::Module* module : process.modules()) {
    if (isNamedLike(module, "libj9vm")) library = module;
  }
  // The search may read the whole core, which a process that lacks the library is spared.
  if (library == nullptr && !process.modules().empty()) return nullptr;
  // A VM has many threads, so this is the child that it forked, even if nothing more can be read.
  const auto& threads = process.facts().threads;
  if (library != nullptr && threads.size() == 1)
    process.wasForkedBy(std::nullopt, threads.front().id);
  const auto found = process.search("the VM", [&] { return searchForRas(process, library); });
  if (found.empty() && library != nullptr)
    spi::unavailable("the process had loaded OpenJ9, but the core shows no VM");
  if (found.empty()) return nullptr;
  if (&process.architecture() != &spi::x8664())
    spi::unavailable("OpenJ9's frames on {} cannot be read", process.architecture().name);
  const Address ras = found.front();
  const spi::Memory& memory = process.memory();
  auto vm = std::make_unique<const Vm>(memory, readBlob(memory, ras, library),
                                       memory.word(ras + rules::kVmInRas));
  if (vm->field("j9ras") != ras) spi::corrupt("the DDR blob does not describe this VM");
  const auto processId = static_cast<std::int32_t>(rasField(*vm, "pid"));
  const auto dumper = static_cast<std::int32_t>(rasField(*vm, "tid"));
  if (threads.size() == 1 && dumper != 0) process.wasForkedBy(processId, dumper);
  return std::make_unique<Runtime>(process, std::move(vm));
}

}  // namespace jdump::j9
