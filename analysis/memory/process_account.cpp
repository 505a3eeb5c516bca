#include "analysis/memory/process_account.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/how_much.h"
#include "analysis/memory/heap_use.h"
#include "analysis/signature_names.h"
#include "util/class_names.h"

namespace jdump::analysis {
namespace {

using AreaKind = MemoryArea::Kind;
using BlockKind = NativeBlocks::Kind;

constexpr std::uint64_t kMebibyte = 1 << 20;
/// Fewer objects with much native memory are a database or a cache, and larger ones the chunks of a
/// pool.
constexpr std::uint64_t kManyOwners = 500;
constexpr std::uint64_t kSmallestChunk = 2 * kMebibyte;

/// "Codec.handle" of "com.shop.Codec.handle".
std::string shortFieldName(std::string_view field) {
  const std::size_t dot = std::min(field.rfind('.'), field.size());
  return util::shortClassName(field.substr(0, dot)) + std::string(field.substr(dot));
}

bool isBufferCache(const PathStep& step) {
  return step.via == PathStep::Via::ThreadLocal && step.name == "bufferCache";
}

Sentence objectsOf(std::uint64_t count, std::string_view className) {
  return {Count{count, "object"}, " of " + util::shortClassName(className)};
}

/// Lists what has the process's memory. The parts do not overlap, but for the pools' leak.
class Accountant {
 public:
  explicit Accountant(const MemoryUse& use) : use_(use) {}

  ProcessAccount run() && {
    addHeap();
    addLostBuffers();
    addDirectBuffers();
    if (use_.allocator) addMalloc(*use_.allocator);
    addSmallAreas();
    addMappedBuffers();
    return *std::ranges::max_element(
        parts_, {}, [](const ProcessAccount& each) { return std::pair(each.isFault, each.bytes); });
  }

 private:
  MemoryArea areaOf(AreaKind kind) const {
    const auto area = std::ranges::find(use_.areas, kind, &MemoryArea::kind);
    return area != use_.areas.end() ? *area : MemoryArea{kind};
  }
  std::uint64_t residentIn(AreaKind kind) const { return areaOf(kind).residentBytes.value_or(0); }
  /// Whether the bytes are at least that many mebibytes, and that part of the process.
  bool isMuch(std::uint64_t bytes, std::uint64_t mebibytes, std::uint64_t part) const {
    return bytes >= mebibytes * kMebibyte && bytes >= size_.residentBytes / part;
  }

  /// Names the first holder, if it has a quarter of the whole.
  static void blame(std::span<const Holder> holders, std::uint64_t whole, ProcessAccount& part) {
    part.holders = holders;
    if (holders.empty() || 4 * holders.front().amount < whole) return;
    const Holder& first = holders.front();
    append(part.summary, {fmt::format(", and {} holds {}% of that", first.name,
                                      std::min<std::uint64_t>(100, 100 * first.amount / whole))});
    part.signatureName = replaceAll(first.stableName, R"(\$\d+\b)", "");
  }

  void addHeap() {
    const std::uint64_t resident = residentIn(AreaKind::JavaHeap);
    if (!use_.reachable)
      return parts_.push_back(
          {AreaKind::JavaHeap, resident, {"the Java heap has ", Size{resident}}});
    const std::uint64_t live = use_.reachable->liveBytes;
    ProcessAccount held{AreaKind::JavaHeap, live, {"live objects have ", Size{live}}};
    blame(use_.holders, std::max<std::uint64_t>(live, 1), held);
    held.next = {"Free what holds the memory, or give the process more."};
    parts_.push_back(std::move(held));

    // Every heap has garbage, so it matters only if it is most of the process.
    const std::uint64_t spare = resident - std::min(resident, live);
    const std::uint64_t most = areaOf(AreaKind::JavaHeap).limitBytes.value_or(resident);
    const std::uint64_t outside = firmBytesOf(size_) - std::min(firmBytesOf(size_), resident);
    const std::uint64_t limit = size_.limit ? size_.limit->bytes : 0;
    const bool willNotFit = isNearLimit(size_) || (mayOutgrowLimit(size_, most) &&
                                                   isNearlyFull(HeapUse{most + outside, limit}));
    if (!use_.reachable->isWhole || !isMuch(spare, 32, willNotFit ? 3 : 2)) return;
    ProcessAccount roomy{AreaKind::JavaHeap,
                         willNotFit ? spare : spare / 2,
                         {"the Java heap has ", Size{resident}, ", of which only ", Size{live},
                          " is live; the rest is garbage or free"}};
    roomy.signatureName = "a heap that is mostly garbage";
    // A fifth of the limit is to stay free.
    const std::uint64_t fitting = (limit - limit / 5) - std::min(limit - limit / 5, outside);
    roomy.isTight = willNotFit && fitting >= 2 * live && fitting < most;
    if (roomy.isTight) {
      roomy.details = {{"Nothing in the heap leaks, but it may grow to ", Size{most},
                        fmt::format(", which is {}% of the limit, and ", 100 * most / limit),
                        Size{outside}, " more lies outside it."}};
      roomy.next = {fmt::format("Lower the heap's limit to about -Xmx{}m, or raise the process's.",
                                fitting / kMebibyte)};
    } else {
      roomy.next = {"A lower -Xmx makes the VM collect sooner, and keep less."};
    }
    parts_.push_back(std::move(roomy));
  }

  // A buffer that is being allocated or released is in neither count for a moment.
  void addLostBuffers() {
    if (!use_.bufferPools) return;
    const BufferPools& pools = *use_.bufferPools;
    const std::uint64_t lost = pools.handedOutBytes - pools.reachableBytes;
    // A collection frees an adaptive pool's chunk once all its buffers are lost, so little of such
    // a leak is left in the pools, and the rest looks like fragmentation.
    const std::uint64_t freed = use_.allocator ? use_.allocator->freeResidentBytes : 0;
    const bool explainsFreed =
        lost >= kMebibyte && lost >= pools.pooledBytes / 2 && isMuch(freed, 64, 3);
    if (!explainsFreed && (lost < 8 * kMebibyte || lost < pools.pooledBytes / 4)) return;
    ProcessAccount part{AreaKind::Direct,
                        explainsFreed ? lost + freed : lost,
                        {Size{lost}, " of Netty's pooled buffers was dropped without release()"}};
    part.details = {{"Its pools have ", Size{pools.pooledBytes}, " and have handed out ",
                     Size{pools.handedOutBytes}, ", of which ", Size{pools.reachableBytes},
                     " can still be reached."}};
    if (explainsFreed)
      part.details.push_back({"The ", Size{freed},
                              " that malloc keeps free was likely that of earlier lost buffers."});
    for (const std::string& place : pools.lastSeenAt) {
      part.details.push_back({"Its leak detector last saw a lost buffer at " + place});
    }
    if (!pools.handlers.empty())
      part.details.push_back(
          {fmt::format("These handlers must release or pass on what they read: {}",
                       fmt::join(firstFew(pools.handlers, 4), ", "))});
    part.next = {
        "Release each buffer on every path. -Dio.netty.leakDetection.level=paranoid logs where one "
        "was last used."};
    part.signatureName = "pooled buffers that were not released";
    part.isFault = true;
    parts_.push_back(std::move(part));
  }

  void addDirectBuffers() {
    const MemoryArea area = areaOf(AreaKind::Direct);
    const std::uint64_t resident = area.residentBytes.value_or(0);
    ProcessAccount part{AreaKind::Direct, resident, {"direct buffers have ", Size{resident}}};
    const std::uint64_t live = use_.reachable ? use_.reachable->directBytes : area.usedBytes;
    if (2 * live < area.usedBytes) {
      append(part.summary, {", and most are garbage that no collection has freed"});
      part.signatureName = "direct buffers that were not collected";
      part.isFault = isMuch(resident, 128, 2);
      part.next = {
          "Reuse the buffers, or set a lower -XX:MaxDirectMemorySize, which makes the JDK collect "
          "them in time."};
      return parts_.push_back(std::move(part));
    }
    blame(use_.directHolders, std::max<std::uint64_t>(live, 1), part);
    const bool isCacheOfJdk =
        !part.holders.empty() && std::ranges::any_of(part.holders.front().path, isBufferCache);
    part.isFault = isCacheOfJdk && isMuch(std::min(resident, part.holders.front().amount), 64, 3);
    part.next = {isCacheOfJdk
                     ? "The JDK keeps a direct copy of each thread's largest read or write of a "
                       "heap buffer. Use smaller ones, or set -Djdk.nio.maxCachedBufferSize."
                     : "Free or reuse the buffers, and bound them with -XX:MaxDirectMemorySize."};
    parts_.push_back(std::move(part));
  }

  void addFreeMemory(const Allocator& malloc) {
    const std::uint64_t free = std::min(malloc.freeResidentBytes, residentIn(AreaKind::Malloc));
    ProcessAccount part{
        AreaKind::Malloc,
        free,
        {"malloc keeps ", Size{free}, " that has been freed; that is fragmentation, and no leak"}};
    part.details = {{malloc.name + " has ", Size{malloc.usedBytes}, " in use."}};
    std::vector<std::string> cures;
    if (malloc.arenasWithFree > 2) {
      part.details.push_back(
          {"The free memory is spread over ", Count{malloc.arenasWithFree, "arena"}, "."});
      cures.emplace_back("set MALLOC_ARENA_MAX=2");
    }
    if (2 * malloc.trimmableBytes >= free) {
      part.details.push_back({"A trim would give ", Size{malloc.trimmableBytes}, " back."});
      cures.emplace_back(
          "trim with jcmd PID System.trim_native_heap or -XX:TrimNativeHeapInterval");
    }
    if (cures.empty())
      cures.emplace_back(malloc.arenas != 0
                             ? "keep blocks that last apart from those that do not, "
                               "or use another malloc(), since a trim would not help"
                             : "have " + malloc.name + " release its free pages sooner");
    part.next = {fmt::format("To get it back, {}.", fmt::join(cures, ", and "))};
    part.signatureName = "free memory in malloc";
    part.isFault = isMuch(free, 96, 2);
    parts_.push_back(std::move(part));
  }

  static Sentence nextForLeak(const NativeBlocks& first, const Allocator& malloc) {
    const std::string suspects =
        !first.pointsInto.empty()
            ? first.pointsInto
            : fmt::to_string(fmt::join(firstFew(malloc.libraries, 4), " or "));
    if (!first.owner.empty())
      return {"Look for a path on which " + shortFieldName(first.owner) +
              " is dropped without a call that frees it" +
              (suspects.empty() ? "." : ". The blocks may come from " + suspects + ".")};
    if (suspects.empty())
      return {
          "The program has no native library of its own, so look for memory from Unsafe or "
          "from an Arena that is never freed."};
    return {"Look in " + suspects + " for an allocation of that size with no free()" +
            (first.isText ? ", such as GetStringUTFChars without its Release." : ".")};
  }

  void explainLeak(std::span<const NativeBlocks> groups, ProcessAccount& part) const {
    part.summary = {Size{part.bytes}, " from malloc has leaked: nothing refers to it any more"};
    part.next = nextForLeak(groups.front(), *use_.allocator);
    part.signatureName = "a leak in malloc " + groups.front().owner;
    part.isFault = isMuch(part.bytes, 32, 5);
  }

  void explainOwners(BlockKind kind, std::span<const NativeBlocks> groups,
                     ProcessAccount& part) const {
    const NativeBlocks& first = groups.front();
    const Sentence objects = objectsOf(first.owners, first.owner);
    const bool isPile = first.owners >= kManyOwners &&
                        first.bytes / first.owners < kSmallestChunk && isMuch(part.bytes, 64, 3);
    const Size size{part.bytes};
    part.signatureName = "native memory of " + first.owner;
    switch (kind) {
      case BlockKind::Leaked: return explainLeak(groups, part);
      case BlockKind::OfJavaObjects:
        part.summary = objects;
        append(part.summary, {first.owners == 1 ? " has " : " have ", size, " from malloc"});
        blame(use_.nativeHolders, std::max<std::uint64_t>(first.bytes, 1), part);
        part.next = {first.owners >= kManyOwners / 10
                         ? "Close each of them when it is done with, and drop it."
                         : "Look at what that object caches or keeps open in native code."};
        part.isFault = isPile;
        return;
      case BlockKind::AwaitingCleanup:
        part.summary = objects;
        append(part.summary, {" that are garbage still have ", size, " from malloc"});
        part.next = {"Close each " + util::shortClassName(first.owner) +
                     (first.usedIn.empty()
                          ? ""
                          : ", such as those in " + shortFieldName(first.usedIn) + ",") +
                     " when it is done with. Otherwise only a collection frees its native memory."};
        part.isFault = isPile;
        return;
      case BlockKind::OfLibrary:
        part.summary = {first.owner + " keeps ", size, " from malloc"};
        part.next = {
            "Look for a cache or a list in that library, or for what the program opens in "
            "it and does not close."};
        return;
      case BlockKind::OfVm:
        part.summary = {"the VM and its threads have ", size, " from malloc"};
        part.next = {"-XX:NativeMemoryTracking=summary says which part of the VM has it."};
        return;
      case BlockKind::OfDirectBuffers: part.bytes = 0; return;
    }
  }

  void addMalloc(const Allocator& malloc) {
    addFreeMemory(malloc);
    // A block that was never written is not resident.
    const std::uint64_t resident = residentIn(AreaKind::Malloc);
    const std::uint64_t inUse = resident - std::min(resident, malloc.freeResidentBytes);
    if (malloc.owners.empty())
      parts_.push_back({AreaKind::Malloc, inUse, {malloc.name + " has ", Size{inUse}, " in use"}});
    for (const NativeBlocks& first : malloc.owners) {
      std::vector<NativeBlocks> groups;
      std::ranges::copy_if(malloc.owners, std::back_inserter(groups), [&](const auto& each) {
        return &each == &first || (each.kind == BlockKind::Leaked && first.kind == each.kind);
      });
      ProcessAccount part{AreaKind::Malloc};
      for (const NativeBlocks& each : groups) {
        part.bytes = std::min(inUse, part.bytes + each.bytes);
        if (10 * each.bytes >= groups.front().bytes && each.kind != BlockKind::OfJavaObjects)
          part.details.push_back(describeBlocks(each));
      }
      explainOwners(first.kind, groups, part);
      parts_.push_back(std::move(part));
    }
  }

  void addSmallAreas() {
    const auto add = [&](AreaKind kind, std::uint64_t bytes, Sentence who,
                         std::string next) -> ProcessAccount& {
      append(who, {Size{bytes}});
      return parts_.emplace_back(
          ProcessAccount{kind, bytes, std::move(who), {}, {std::move(next)}});
    };
    const MemoryArea classes = areaOf(AreaKind::Metaspace);
    ProcessAccount& metaspace =
        add(classes.kind, residentIn(classes.kind),
            {Count{classes.count.value_or(0), "class"}, " in Metaspace have "},
            "Look for classes or class loaders that are made for each use.");
    metaspace.countsClasses = true;
    if (use_.reachable)
      blame(use_.classHolders, std::max<std::uint64_t>(use_.reachable->classes, 1), metaspace);
    add(AreaKind::Stacks, residentIn(AreaKind::Stacks),
        {"the stacks of ", Count{areaOf(AreaKind::Stacks).count.value_or(0), "thread"}, " have "},
        "Find where so many threads are started, and stop or reuse them.");
    add(AreaKind::Code, residentIn(AreaKind::Code), {"compiled code has "},
        "-XX:ReservedCodeCacheSize bounds it.");
    add(AreaKind::Other, residentIn(AreaKind::Other),
        {"mappings that are neither the heap's nor malloc's have "},
        "They are the collector's tables, or memory that a library maps for itself.");
  }

  // Only a capture says how much of a file is resident.
  void addMappedBuffers() {
    const std::uint64_t mapped = areaOf(AreaKind::Mapped).usedBytes;
    const std::uint64_t resident =
        size_.isEstimate ? mapped : std::min(mapped, residentIn(AreaKind::Files));
    ProcessAccount part{AreaKind::Files, resident};
    part.summary = size_.isEstimate
                       ? Sentence{"besides that, mapped buffers have up to ", Size{resident}}
                       : Sentence{"mapped buffers have ", Size{resident}};
    if (use_.reachable && 2 * use_.reachable->mappedBytes < mapped) {
      append(part.summary, {", and most are garbage that no collection has unmapped"});
      part.signatureName = "mapped buffers that were not collected";
      part.next = {"Unmap each file when it is done with, as closing its Arena does."};
    } else {
      blame(use_.mappedHolders, std::max<std::uint64_t>(mapped, 1), part);
      part.next = {"Drop each buffer when it is done with. Linux can take back pages of files."};
    }
    parts_.push_back(std::move(part));
  }

  const MemoryUse& use_;
  const ProcessSize& size_ = *use_.process;
  std::vector<ProcessAccount> parts_;
};

std::string_view limitNoun(MemoryLimit::Source source) {
  switch (source) {
    case MemoryLimit::Source::Container: return " of its container's ";
    case MemoryLimit::Source::MaxRam: return " of -XX:MaxRAM's ";
    case MemoryLimit::Source::Machine: return " of the machine's ";
  }
  util::unreachable();
}

Sentence whoHas(const NativeBlocks& blocks) {
  Sentence objects = objectsOf(blocks.owners, blocks.owner);
  objects.insert(objects.begin(), ", which belong to ");
  switch (blocks.kind) {
    case BlockKind::OfJavaObjects: return objects;
    case BlockKind::AwaitingCleanup: return append(objects, {" that await their cleaner"}), objects;
    case BlockKind::OfDirectBuffers: return {", which are direct buffers"};
    case BlockKind::OfLibrary: return {", which " + blocks.owner + " keeps"};
    case BlockKind::OfVm: return {", which the VM or a thread keeps"};
    case BlockKind::Leaked:
      if (blocks.owner.empty()) return {", to which nothing refers"};
      return {", to which nothing refers; objects that are now garbage had such blocks in " +
              shortFieldName(blocks.owner)};
  }
  util::unreachable();
}

}  // namespace

std::optional<ProcessAccount> accountFor(const MemoryUse& use) {
  if (!use.process) return std::nullopt;
  ProcessAccount account = Accountant(use).run();
  if (account.signatureName.empty()) account.signatureName = areaName(account.area);
  account.isTight |= isNearLimit(use.process);
  return account;
}

Sentence sizeOfProcess(const ProcessSize& size) {
  Sentence sentence{size.isEstimate ? "has about " : "has ", Size{size.residentBytes}};
  if (size.limit && (size.limit->source != MemoryLimit::Source::Machine ||
                     2 * size.residentBytes >= size.limit->bytes))
    append(sentence, {std::string(limitNoun(size.limit->source)), Size{size.limit->bytes}});
  return sentence;
}

Sentence describeBlocks(const NativeBlocks& blocks) {
  Sentence sentence{Count{blocks.count, "block"}, " of "};
  append(sentence, blocks.smallest == blocks.largest
                       ? Sentence{Count{blocks.smallest, "byte"}}
                       : Sentence{Size{blocks.smallest}, " to ", Size{blocks.largest}});
  if (!blocks.type.empty()) sentence.emplace_back(" (" + blocks.type + ")");
  if (blocks.isText) sentence.emplace_back(" with text");
  const bool isOfUnknownCode = blocks.kind == BlockKind::Leaked || blocks.kind == BlockKind::OfVm;
  if (isOfUnknownCode && !blocks.pointsInto.empty())
    sentence.emplace_back(" with pointers into " + blocks.pointsInto);
  append(sentence, whoHas(blocks));
  return sentence;
}

}  // namespace jdump::analysis
