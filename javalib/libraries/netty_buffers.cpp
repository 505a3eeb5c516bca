#include "javalib/libraries/netty_buffers.h"

#include <bit>
#include <map>
#include <set>
#include <sstream>

#include "javalib/holder_names.h"
#include "javalib/jdk/collections.h"
#include "javalib/jdk/strings.h"

namespace jdump::javalib {
namespace {

constexpr std::string_view kChunk = "io.netty.buffer.PoolChunk";
constexpr std::string_view kSubpage = "io.netty.buffer.PoolSubpage";
constexpr std::string_view kBuffer = "io.netty.buffer.PooledByteBuf";
constexpr std::string_view kCached = "io.netty.buffer.PoolThreadCache$MemoryRegionCache$Entry";
constexpr std::string_view kAdaptiveChunk = "io.netty.buffer.AdaptivePoolingAllocator$Chunk";
constexpr std::string_view kAdaptiveBuffer =
    "io.netty.buffer.AdaptivePoolingAllocator$AdaptiveByteBuf";
constexpr std::string_view kDetector = "io.netty.util.ResourceLeakDetector";
constexpr std::string_view kHandler = "io.netty.channel.ChannelInboundHandlerAdapter";

bool isOutsideNetty(std::string_view name) {
  return isOfProgram(name) && name.find("netty.") == std::string::npos;
}

/// Netty's own subclasses, such as its decoders, release what they read.
bool mustRelease(const spi::Class& type) {
  if (!isOutsideNetty(type.name()) || type.ancestor(kHandler) == nullptr) return false;
  const spi::Class* base = &type;
  while (isOutsideNetty(base->name())) {
    base = base->superclass();
  }
  return base == type.ancestor(kHandler) || base->name().ends_with(".ChannelDuplexHandler");
}

/// Before 4.1.52 the handle is a node of the chunk's tree, with a mark if it is for a subpage.
std::int64_t sizeOfCached(const spi::Object& entry, const spi::Object& chunk) {
  if (entry.has("normCapacity")) return entry.integer("normCapacity");
  const auto handle = static_cast<std::uint64_t>(entry.integer("handle"));
  const auto node = static_cast<std::uint32_t>(handle);
  if (handle >> 32 == 0) return chunk.integer("chunkSize") >> (std::bit_width(node | 1U) - 1);
  const spi::Heap& heap = chunk.heap();
  const spi::ArrayShape subpages = heap.arrayShape(chunk.required("subpages").address());
  if (subpages.length == 0) return 0;
  return spi::Object(heap, heap.referenceAt(subpages.elementAt(node % subpages.length)))
      .integer("elemSize");
}

class PoolReader {
 public:
  explicit PoolReader(const spi::VmThreads& vm) : vm_(vm) {}

  void add(const spi::Object& object) {
    if (const auto chunk = object.as(kChunk)) {
      if (chunk->integer("unpooled") != 0) return;
      pooled_ += chunk->integer("chunkSize");
      handedOut_ += chunk->integer("chunkSize") - chunk->integer("freeBytes");
    } else if (const auto subpage = object.as(kSubpage)) {
      if (subpage->referenceAddress("chunk") != 0 && subpage->integer("doNotDestroy") != 0)
        handedOut_ -= subpage->integer("numAvail") * subpage->integer("elemSize");
    } else if (const auto entry = object.as(kCached)) {
      if (const auto owner = entry->reference("chunk")) handedOut_ -= sizeOfCached(*entry, *owner);
    } else if (const auto buffer = object.as(kBuffer)) {
      const auto owner = buffer->reference("chunk");
      if (owner && owner->integer("unpooled") == 0) reachable_ += buffer->integer("maxLength");
    } else if (const auto adaptive = object.as(kAdaptiveChunk)) {
      adaptiveChunks_.push_back(object);
    } else if (const auto user = object.as(kAdaptiveBuffer)) {
      ++usersOf_[user->referenceAddress("chunk")];
    } else if (const auto detector = object.as(kDetector)) {
      spi::probe([&] { readDetector(*detector); });
    }
  }

  std::optional<BufferPools> finish() {
    std::ranges::for_each(adaptiveChunks_, [&](const auto& chunk) { addAdaptive(chunk); });
    if (pooled_ <= 0) return std::nullopt;
    const std::int64_t handedOut = std::clamp<std::int64_t>(handedOut_, 0, pooled_);
    return BufferPools{
        static_cast<std::uint64_t>(pooled_),
        static_cast<std::uint64_t>(handedOut),
        static_cast<std::uint64_t>(std::clamp<std::int64_t>(reachable_, 0, handedOut)),
        {places_.begin(), places_.end()}};
  }

 private:
  // Such a chunk counts two for each of its buffers, and two for the pool. An odd count is of one
  // that has been freed.
  void addAdaptive(const spi::Object& chunk) {
    const std::int64_t count = chunk.integer("refCnt");
    if (count % 2 != 0) return;
    pooled_ += chunk.integer("capacity");
    const std::int64_t users = usersOf_[chunk.address()];
    const std::int64_t buffers = std::max(count / 2 - 1, users);
    if (buffers == 0) return;
    const std::int64_t size = chunk.has("segmentSize") ? chunk.integer("segmentSize")
                                                       : chunk.integer("allocatedBytes") / buffers;
    handedOut_ += buffers * size;
    reachable_ += users * size;
  }

  void notePlace(std::string place) {
    constexpr std::size_t kMostPlaces = 3;
    if (places_.size() < kMostPlaces) places_.insert(std::move(place));
  }

  // A report has the newest record first, with a frame on each line that begins with a tab.
  void readReport(const std::string& report) {
    std::istringstream lines(report);
    for (std::string line; std::getline(lines, line);) {
      const std::size_t module = line.substr(0, line.find('(')).rfind('/');
      const std::size_t afterTab = line.empty() ? 0 : 1;
      const std::string frame = line.substr(module != std::string::npos ? module + 1 : afterTab);
      if (line.starts_with('\t') && frame.ends_with(')') && isOutsideNetty(frame))
        return notePlace(frame);
    }
  }

  void readRecord(const spi::Object& record) {
    for (const spi::CodePlace& place : vm_.backtraceOf(record)) {
      const JavaLocation at = vm_.locationOf(place);
      const std::string& owner = at.method.declaringClass().name();
      if (isOutsideNetty(owner))
        return notePlace(fmt::format("{}.{}({}:{})", owner, at.method.name(),
                                     at.method.sourceFile().value_or("?"), at.line.value_or(0)));
    }
  }

  // A collection clears the reference of a lost buffer, and the next allocation reports it.
  void readDetector(const spi::Object& detector) {
    for (const spi::Object& report : itemsOf(detector.required("reportedLeaks"))) {
      readReport(readString(report));
    }
    for (const spi::Object& tracked : itemsOf(detector.required("allLeaks"))) {
      if (const auto record = tracked.reference("head");
          record && tracked.referenceAddress("referent") == 0)
        readRecord(*record);
    }
  }

  const spi::VmThreads& vm_;
  std::int64_t pooled_ = 0;
  std::int64_t handedOut_ = 0;
  std::int64_t reachable_ = 0;
  std::vector<spi::Object> adaptiveChunks_;
  std::map<Address, std::int64_t> usersOf_;
  std::set<std::string> places_;
};

}  // namespace

bool isPartOfBufferPool(const spi::Class& type) {
  return std::ranges::any_of(
      std::array{kChunk, kSubpage, kBuffer, kCached, kAdaptiveChunk, kAdaptiveBuffer, kDetector},
      [&](std::string_view name) { return type.ancestor(name) != nullptr; });
}

std::optional<BufferPools> readBufferPools(const spi::Heap& heap, const spi::VmThreads& vm,
                                           std::span<const Address> objects,
                                           std::span<const spi::Class* const> classes) {
  PoolReader reader(vm);
  for (const Address object : objects) {
    reader.add({heap, object});
  }
  std::optional<BufferPools> pools = reader.finish();
  if (!pools) return pools;
  for (const spi::Class* type : classes) {
    if (mustRelease(*type)) pools->handlers.push_back(type->name());
  }
  std::ranges::sort(pools->handlers);
  return pools;
}

}  // namespace jdump::javalib
