#include "readers/elf_core.h"

#include <llvm/BinaryFormat/ELF.h>

#include <algorithm>
#include <unordered_map>

#include "readers/cfi_unwinder.h"
#include "readers/core_notes.h"
#include "readers/elf_module.h"
#include "readers/process_memory.h"
#include "readers/segment_memory.h"

namespace jdump::readers {
namespace {

const spi::Architecture& checkedArchitecture(const elf::Headers& headers) {
  if (headers.type != llvm::ELF::ET_CORE)
    spi::unavailable("it is an ELF program or library, not a core dump");
  const spi::Architecture* architecture = spi::findArchitecture(headers.machine);
  if (architecture == nullptr) {
    spi::unavailable("it is a core of ELF machine type {}, and only x86-64 cores can be read",
                     headers.machine);
  }
  return *architecture;
}

CoreNotes readCoreNotes(elf::Bytes file, const elf::Headers& headers,
                        const spi::Architecture& architecture) {
  CoreNotes notes;
  for (const elf::Segment& segment : headers.segments) {
    if (segment.type != llvm::ELF::PT_NOTE) continue;
    for (const elf::Note& note : elf::readNotes(clip(file, segment.offset, segment.fileSize))) {
      notes.add(note, architecture);
    }
  }
  return notes;
}

class ElfCore final : public spi::Process {
 public:
  ElfCore(const std::filesystem::path& path, FileSearch search)
      : search_(std::move(search)),
        file_(path),
        headers_(elf::readHeaders(file_.bytes())),
        architecture_(checkedArchitecture(headers_)),
        notes_(readCoreNotes(file_.bytes(), headers_, architecture_)),
        segments_(file_.bytes(), headers_.segments),
        memory_(segments_, notes_.files, search_),
        unwinder_(architecture_, memory_, modules_) {
    facts_.architecture = architecture_.name;
    facts_.processId = notes_.processId;
    facts_.missingBytes = missingBytes();
    facts_.isTruncated = facts_.missingBytes != 0;
    facts_.threads = std::move(notes_.threads);
    for (const ImageThread& thread : facts_.threads) {
      threadsById_.emplace(thread.id, &thread);
    }
    for (BackingFile& file : memory_.files()) {
      const FileMapping& first = file.mappings().front();
      if (first.fileOffset == 0)
        addModule({file.path(), first.range.begin, first.range.end}, &file);
    }
    if (notes_.vdso) addModule({"[vdso]", *notes_.vdso, *notes_.vdso}, nullptr);
  }

  const backend::ImageFacts& facts() const override { return facts_; }
  const spi::Architecture& architecture() const override { return architecture_; }
  const spi::Memory& memory() const override { return memory_; }
  const spi::NativeUnwinder& unwinder() const override { return unwinder_; }
  std::span<const spi::Module* const> modules() const override { return moduleViews_; }

  std::optional<spi::SignalInfo> lastSignal() const override { return notes_.signal; }
  const spi::Module* moduleAt(Address address) const override {
    return moduleHolding(modules_, address);
  }

  Result<std::vector<std::byte>> read(Address address, std::size_t size) const override {
    return spi::attempt([&] { return memory_.bytes(address, size); });
  }

  const ImageThread* findThread(std::int32_t id) const override {
    const auto found = threadsById_.find(id);
    return found != threadsById_.end() ? found->second : nullptr;
  }

  std::vector<spi::AddressRange> dumpedRanges() const override { return segments_.held(); }
  bool wasForked() const override { return wasForked_; }

  void wasForkedBy(std::int32_t processId, std::int32_t threadId) override {
    wasForked_ = true;
    notes_.signal.reset();
    facts_.processId = processId;
    facts_.threads.resize(std::min<std::size_t>(facts_.threads.size(), 1));
    threadsById_.clear();
    for (ImageThread& thread : facts_.threads) {
      thread.id = threadId;
      threadsById_.emplace(threadId, &thread);
    }
  }

  void vouchFor(const spi::DataFile& file) override {
    BackingFile* backing = memory_.fileAt(file.mappedAt);
    if (backing == nullptr) return;
    backing->identify(
        {"from the same JDK",
         [start = std::string(elf::asText(file.firstBytes))](elf::Bytes content) {
           return elf::asText(content).starts_with(start);
         },
         // A private mapping is dumped once any page of it has been written.
         [](Address, spi::FaultCause cause) { return cause != spi::FaultCause::CutOff; }});
  }

 private:
  std::uint64_t missingBytes() const {
    std::uint64_t expected = file_.bytes().size();
    for (const elf::Segment& segment : headers_.segments) {
      if (segment.fileSize != 0) expected = std::max(expected, segment.offset + segment.fileSize);
    }
    return expected - file_.bytes().size();
  }

  void addModule(ImageModule where, BackingFile* file) {
    auto module = ElfModule::load(std::move(where), segments_, memory_, file, search_);
    if (!module) return;
    facts_.modules.push_back(module->facts());
    moduleViews_.push_back(module.get());
    modules_.push_back(std::move(module));
  }

  FileSearch search_;
  MappedFile file_;
  elf::Headers headers_;
  const spi::Architecture& architecture_;
  CoreNotes notes_;
  SegmentMemory segments_;
  ProcessMemory memory_;
  std::vector<std::unique_ptr<ElfModule>> modules_;
  std::vector<const spi::Module*> moduleViews_;
  CfiUnwinder unwinder_;
  backend::ImageFacts facts_;
  std::unordered_map<std::int32_t, const ImageThread*> threadsById_;
  bool wasForked_ = false;
};

}  // namespace

std::unique_ptr<spi::Process> openElfCore(const std::filesystem::path& path, FileSearch search) {
  return std::make_unique<ElfCore>(path, std::move(search));
}

}  // namespace jdump::readers
