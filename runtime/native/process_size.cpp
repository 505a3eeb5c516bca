#include "runtime/native/process_size.h"

#include "runtime/native/malloc_regions.h"

namespace jdump::runtime {
namespace {

/// The bytes that malloc() has mapped. Then the resident size, the limit and its source, if they
/// are known.
std::vector<std::uint64_t> measureQuickly(const spi::Process& process, const spi::Jvm& jvm) {
  constexpr std::uint64_t kMuchMalloc = 96 << 20;
  const ProcessRanges ranges(process, jvm);
  std::uint64_t inMalloc = 0;
  for (const MallocRegion& region : findMallocRegions(process, ranges.outside, nullptr)) {
    inMalloc += region.range.size();
  }
  ProcessSize size = knownSizeOf(process, jvm);
  if (size.isEstimate) {
    const ResidentPages resident(process);
    const std::uint64_t most = totalSize(ranges.heap) + totalSize(ranges.outside);
    const bool mayBeShort =
        inMalloc >= kMuchMalloc || (size.limit && most >= size.limit->bytes / 2);
    if (!resident.isQuick() && !mayBeShort) return {inMalloc};
    size.residentBytes = residentHeapOf(ranges, resident, jvm) + resident.bytesIn(ranges.outside) +
                         residentFilesOf(process);
  }
  const MemoryLimit limit = size.limit.value_or(MemoryLimit());
  return {inMalloc, size.residentBytes, limit.bytes, static_cast<std::uint64_t>(limit.source)};
}

ProcessSize countedSizeOf(const spi::Process& process) {
  const auto unlessZero = [](std::uint64_t n) { return n != 0 ? std::optional(n) : std::nullopt; };
  const backend::ProcessCounts counts = process.facts().counts.value_or(backend::ProcessCounts());
  ProcessSize size{counts.residentBytes, counts.residentBytes == 0};
  constexpr std::uint64_t kFilesOfJvm = 64 << 20;
  size.reclaimableBytes = counts.fileBytes - std::min(counts.fileBytes, kFilesOfJvm);
  if (!process.wasForked())
    size.threads = {process.facts().threads.size(), unlessZero(counts.threadLimit)};
  if (counts.openFiles != 0) size.files = {counts.openFiles, unlessZero(counts.fileLimit)};
  if (counts.containerLimit != 0)
    size.limit = {counts.containerLimit, MemoryLimit::Source::Container};
  return size;
}

}  // namespace

ProcessRanges::ProcessRanges(const spi::Process& process, const spi::Jvm& jvm) {
  const spi::AddressRange whole = jvm.heapLayout().addresses();
  spi::forEachOverlap(process.dumpedRanges(), whole,
                      [&](spi::AddressRange part) { heap.push_back(part); });
  outside = without(process.anonymousRanges(), {whole});
}

std::uint64_t residentHeapOf(const ProcessRanges& ranges, const ResidentPages& resident,
                             const spi::Jvm& jvm) {
  return std::min(resident.bytesIn(ranges.heap), jvm.describe().maxHeapBytes.value_or(UINT64_MAX));
}

// Linux maps the pages around each one that is used, so most of a small file is resident.
std::uint64_t residentFilesOf(const spi::Process& process) {
  constexpr std::uint64_t kMostOfOneFile = 16 << 20;
  if (const auto& counts = process.facts().counts) return counts->fileBytes;
  std::map<std::string, std::uint64_t> sizes;
  for (const spi::Mapping& mapping : process.mappings()) {
    const bool isCode = process.moduleAt(mapping.range.begin) != nullptr;
    if (mapping.isReadable && (isCode || mapping.path.ends_with(".jsa")))
      sizes[mapping.path] += mapping.range.size();
  }
  std::uint64_t bytes = 0;
  for (const auto& entry : sizes) {
    bytes += std::min(entry.second, kMostOfOneFile);
  }
  return bytes;
}

ProcessSize knownSizeOf(const spi::Process& process, const spi::Jvm& jvm) {
  ProcessSize size = countedSizeOf(process);
  const auto ofVm = process.gapLog().readDetail("the limit of the process's memory",
                                                [&] { return jvm.memoryLimit(); });
  if (ofVm && ofVm->bytes != 0 && (!size.limit || ofVm->bytes < size.limit->bytes))
    size.limit = ofVm;
  return size;
}

void addProcessSize(const spi::Process& process, const spi::Jvm& jvm, Health& health) {
  // A heap dump has no libraries, and nothing else of the process.
  if (process.modules().empty()) return;
  const auto numbers = process.gapLog().readDetail("the size of the process", [&] {
    return process.search(spi::kProcessSizeSearch, [&] { return measureQuickly(process, jvm); });
  });
  if (!numbers || numbers->empty()) return;
  health.mallocBytes = numbers->front();
  if (numbers->size() < 4) return;
  ProcessSize& size = health.process.emplace(countedSizeOf(process));
  size.residentBytes = numbers->at(1);
  if (numbers->at(2) != 0)
    size.limit = {numbers->at(2), static_cast<MemoryLimit::Source>(numbers->at(3) % 3)};
}

}  // namespace jdump::runtime
