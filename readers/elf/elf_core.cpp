#include "readers/elf/elf_core.h"

#include <llvm/BinaryFormat/ELF.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "readers/cpu/architectures.h"
#include "readers/elf/core_mappings.h"
#include "readers/elf/core_notes.h"
#include "readers/elf/elf_module.h"
#include "readers/elf/link_map.h"
#include "readers/elf/process_memory.h"
#include "readers/elf/segment_memory.h"
#include "readers/slim/memories.h"
#include "readers/slim/writer.h"
#include "readers/unwind/cfi_unwinder.h"

namespace jdump::readers {
namespace {

const spi::Architecture& checkedArchitecture(const elf::Headers& headers) {
  // A BlankCore has no threads, so any will do.
  if (headers.machine == llvm::ELF::EM_NONE) return x8664Architecture();
  const spi::Architecture* architecture = findArchitecture(headers.machine);
  if (architecture == nullptr) {
    spi::unavailable("it is a core of {}, and only x86-64 and AArch64 cores can be read",
                     elf::nameOfMachine(headers.machine));
  }
  return *architecture;
}

// OpenJ9 appends segments to the core that the kernel wrote, and gives each its full size even if
// it could copy only a part. The next one then begins inside it.
elf::Headers withoutOverlaps(elf::Headers headers) {
  std::set<std::uint64_t> starts;
  for (const elf::Segment& segment : headers.segments) {
    if (segment.fileSize != 0) starts.insert(segment.offset);
  }
  for (elf::Segment& segment : headers.segments) {
    const auto next = starts.upper_bound(segment.offset);
    if (next != starts.end()) segment.fileSize = std::min(segment.fileSize, *next - segment.offset);
  }
  return headers;
}

std::vector<elf::Note> notesIn(elf::Bytes file, const elf::Headers& headers) {
  std::vector<elf::Note> notes;
  std::uint64_t end = 0;
  for (const elf::Segment& segment : headers.segments) {
    // Damage could make every segment the same long list.
    if (segment.type != llvm::ELF::PT_NOTE || segment.offset < end) continue;
    const elf::Bytes content = clip(file, segment.offset, segment.fileSize);
    end = segment.offset + content.size();
    std::ranges::move(elf::readNotes(content), std::back_inserter(notes));
  }
  return notes;
}

CoreNotes readCoreNotes(std::span<const elf::Note> all, const spi::Architecture& architecture,
                        const SegmentMemory& memory) {
  CoreNotes notes;
  for (const elf::Note& note : all) {
    notes.add(note, architecture);
  }
  notes.settleCpuTimes();
  if (notes.slim) {
    notes.files.clear();
  } else if (notes.files.empty()) {
    notes.files = recoverMappings(memory);
    notes.vdso.reset();
  }
  return notes;
}

class ElfCore final : public Core {
 public:
  ElfCore(CoreSource source, FileSearch search, const Lookups* earlierLookups)
      : search_(std::move(search)),
        source_(std::move(source)),
        slimMemory_(notes_.slim ? std::make_unique<SlimMemory>(segments_, *notes_.slim) : nullptr),
        recorder_(earlierLookups != nullptr ? std::make_unique<RecordingMemory>(unrecorded())
                                            : nullptr) {
    if (notes_.slim) lookups_ = notes_.slim->lookups;
    if (earlierLookups != nullptr) lookups_ = *earlierLookups;
    facts_.architecture = headers_.machine != llvm::ELF::EM_NONE ? architecture_.name : "unknown";
    facts_.processId = notes_.processId;
    facts_.cpuTime = notes_.cpuTime;
    facts_.listeningPorts = notes_.listeningPorts;
    facts_.backlogs = notes_.backlogs;
    facts_.counts = notes_.counts;
    facts_.exitStatus = notes_.exitStatus;
    facts_.missingBytes = missingBytes();
    facts_.isTruncated = facts_.missingBytes != 0;
    facts_.threads = std::move(notes_.threads);
    for (const ImageThread& thread : facts_.threads) {
      threadsById_.emplace(thread.id, &thread);
    }
    addModules();
  }

  const backend::ImageFacts& facts() const override { return facts_; }
  const spi::Architecture& architecture() const override { return architecture_; }
  const spi::Memory& memory() const override { return recorder_ ? *recorder_ : unrecorded(); }
  Address signatureBits() const override { return signatureBits_; }
  const spi::NativeUnwinder& unwinder() const override { return unwinder_; }
  std::span<const spi::Module* const> modules() const override { return moduleViews_; }

  std::optional<spi::SignalInfo> lastSignal() const override { return notes_.signal; }
  const spi::Module* moduleAt(Address address) const override {
    return moduleHolding(modules_, address);
  }

  Result<std::vector<std::byte>> read(Address address, std::size_t size) const override {
    return spi::attempt([&] { return memory().bytes(address, size); });
  }

  const ImageThread* findThread(std::int32_t id) const override {
    const auto found = threadsById_.find(id);
    return found != threadsById_.end() ? found->second : nullptr;
  }

  std::vector<spi::AddressRange> dumpedRanges() const override { return segments_.held(); }
  std::vector<spi::AddressRange> anonymousRanges() const override {
    std::vector<spi::AddressRange> ranges = segments_.held(SegmentMemory::Which::Writable);
    std::erase_if(ranges, [&](const auto& range) { return withFiles_.fileAt(range.begin); });
    return ranges;
  }
  std::vector<spi::Mapping> mappings() const override {
    return notes_.slim ? std::vector<spi::Mapping>() : mappingsOf(headers_, notes_.files);
  }
  std::optional<std::vector<spi::AddressRange>> rangesWithData() const override {
    const auto inFile = source_.onDisk != nullptr ? source_.onDisk->rangesWithData() : std::nullopt;
    return inFile ? std::optional(addressesOf(headers_, *inFile)) : std::nullopt;
  }
  spi::Sections& sections() const override { return lookups_.sections; }
  bool isSlim() const override { return notes_.slim.has_value(); }

  void requireWhole(std::string_view wanted) const override {
    if (notes_.slim) throw spi::Failure(notes_.slim->leftOut(wanted));
    if (source_.liveMemory != nullptr) throw spi::Failure(source_.whyNoHeap);
  }

  const Lookups& lookups() const override { return lookups_; }
  const SlimContents* slimContents() const override {
    return notes_.slim ? &*notes_.slim : nullptr;
  }

  void writeSlim(SlimDetail detail, const std::optional<std::string>& time,
                 std::ostream& out) const override {
    // A debugger finds the libraries through the loader's list.
    for (const auto& module : modules_) {
      const elf::Segment* dynamic = module->findSegment(llvm::ELF::PT_DYNAMIC);
      if (dynamic != nullptr) readLinkMap(memory(), module->bias() + dynamic->address);
    }
    // What an earlier release left out is still missing.
    writeSlimCore(
        {notes_.slim ? notes_.slim->producer : JDUMP_VERSION, detail, time, facts_.missingBytes,
         recorder_->ranges(), recorder_->faults(), facts_.modules, lookups_},
        headers_.machine, architecture_, rawNotes_, unrecorded(), out);
  }

  bool wasForked() const override { return wasForked_; }

  void wasForkedBy(std::optional<std::int32_t> processId, std::int32_t threadId) override {
    wasForked_ = true;
    notes_.signal.reset();
    facts_.processId = processId;
    facts_.cpuTime.reset();
    facts_.threads.resize(std::min<std::size_t>(facts_.threads.size(), 1));
    threadsById_.clear();
    for (ImageThread& thread : facts_.threads) {
      thread.id = threadId;
      thread.cpuTime.reset();
      threadsById_.emplace(threadId, &thread);
    }
  }

  void renumberThreads(std::span<const std::int32_t> ids) override {
    const auto recordedProcessId = std::exchange(facts_.processId, std::nullopt);
    threadsById_.clear();
    for (std::size_t i = 0; i < ids.size(); ++i) {
      ImageThread& thread = facts_.threads.at(i);
      if (ids[i] != 0) threadsById_.emplace(ids[i], &thread);
      if (ids[i] != 0 && thread.id == recordedProcessId) facts_.processId = ids[i];
      thread.id = ids[i];
    }
    if (!facts_.processId) facts_.processId = recordedProcessId;
  }

  void allowFileFallback(const spi::DataFile& file) override {
    BackingFile* backing = withFiles_.fileAt(file.mappedAt);
    if (backing == nullptr) return;
    backing->identify(
        {"from the same JDK",
         [start = std::string(elf::asText(file.firstBytes))](elf::Bytes content) {
           return elf::asText(content).starts_with(start);
         },
         // A private mapping is dumped once any page of it has been written.
         [](Address, spi::FaultCause cause) { return cause != spi::FaultCause::CutOff; }});
  }

  // coredump_filter cannot have emptied this mapping: it would also have dropped the C heap, from
  // which the caller read the address.
  void declarePrivateMapping(Address inside) override {
    if (withFiles_.fileAt(inside) == nullptr) segments_.fillWithZerosIfEmpty(inside);
  }

 private:
  const spi::Memory& unrecorded() const {
    return slimMemory_ ? static_cast<const spi::Memory&>(*slimMemory_) : withFiles_;
  }

  std::uint64_t missingBytes() const {
    if (source_.liveMemory != nullptr) return 0;
    return (notes_.slim ? notes_.slim->missingBytes : 0) +
           std::max(headers_.fileSize(), source_.file.size()) - source_.file.size();
  }

  void addModules() {
    if (notes_.slim) {
      for (const ImageModule& module : notes_.slim->modules) {
        // Earlier releases listed a library once for each mapping of its first page.
        if (modules_.empty() || !modules_.back()->repeatsFirstPageAt(module.base))
          addModule(module, nullptr);
      }
      return;
    }
    for (BackingFile& file : withFiles_.files()) {
      const FileMapping& first = file.mappings().front();
      if (first.fileOffset == 0)
        addModule({file.path(), first.range.begin, first.range.end}, &file);
    }
    if (notes_.vdso) addModule({"[vdso]", *notes_.vdso, *notes_.vdso}, nullptr);
  }

  void addModule(ImageModule where, BackingFile* file) {
    auto module = ElfModule::load(
        std::move(where), {segments_, memory(), search_, gapLog(), lookups_, slimContents()}, file);
    if (!module) return;
    facts_.modules.push_back(module->facts());
    moduleViews_.push_back(module.get());
    modules_.push_back(std::move(module));
  }

  FileSearch search_;
  CoreSource source_;
  elf::Headers headers_ = withoutOverlaps(elf::readHeaders(source_.file));
  const spi::Architecture& architecture_ = checkedArchitecture(headers_);
  SegmentMemory segments_{source_.file, headers_.segments, source_.liveMemory};
  std::vector<elf::Note> rawNotes_ = notesIn(source_.file, headers_);
  CoreNotes notes_ = readCoreNotes(rawNotes_, architecture_, segments_);
  Address signatureBits_ =
      architecture_.signatureBits(notes_.threads.empty() ? ImageThread() : notes_.threads.front());
  ProcessMemory withFiles_{segments_, notes_.files, search_};
  std::unique_ptr<SlimMemory> slimMemory_;
  std::unique_ptr<RecordingMemory> recorder_;
  mutable Lookups lookups_;
  std::vector<std::unique_ptr<ElfModule>> modules_;
  std::vector<const spi::Module*> moduleViews_;
  // In a truncated core, a guess would stand in for a table that the whole core has.
  CfiUnwinder unwinder_{architecture_, memory(), signatureBits_,
                        modules_,      lookups_, missingBytes() == 0};
  backend::ImageFacts facts_;
  std::unordered_map<std::int32_t, const ImageThread*> threadsById_;
  bool wasForked_ = false;
};

}  // namespace

std::unique_ptr<Core> Core::open(std::shared_ptr<const MappedFile> file, FileSearch search,
                                 const Lookups* earlierLookups) {
  const MappedFile* onDisk = file.get();
  return open(CoreSource{.owner = std::move(file), .file = onDisk->bytes(), .onDisk = onDisk},
              std::move(search), earlierLookups);
}

std::unique_ptr<Core> Core::open(CoreSource source, FileSearch search,
                                 const Lookups* earlierLookups) {
  return std::make_unique<ElfCore>(std::move(source), std::move(search), earlierLookups);
}

}  // namespace jdump::readers
