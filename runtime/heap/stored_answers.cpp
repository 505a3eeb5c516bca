#include "runtime/heap/stored_answers.h"

#include <algorithm>
#include <sstream>

#include "javalib/holder_names.h"

namespace jdump::spi {

static void codeParts(Record& record, PathStep& step) {
  record.choice(step.via, PathStep::Via::Internal);
  record(step.owner, step.name, step.method, step.thread, step.className, step.represented,
         step.count, step.entries);
  if (record.version > 1) record(step.threads, step.threadNames);
}
static void codeParts(Record& record, HeldObjects& objects) {
  record(objects.step, objects.retainedBytes, objects.held);
}
static void codeParts(Record& record, ClassShare& share) {
  record(share.className, share.instances, share.bytes);
}

static void codeParts(Record& record, KeyPattern& keys) {
  record.choice(keys.form, KeyPattern::Form::Uuid);
  record(keys.className, keys.shortest, keys.longest, keys.prefixLength, keys.example);
}

static void codeParts(Record& record, Holder& holder) {
  record(holder.name, holder.stableName, holder.address, holder.retainedBytes, holder.amount,
         holder.path, holder.held, holder.madeOf, holder.isSampled);
  if (holder.path.empty()) Record::reject();
  if (record.version > 2) record(holder.keys, holder.entries, holder.nativeOwners);
  if (record.version > 1) {
    record.choice(holder.kind, Holder::Kind::Scattered);
    return record(holder.count, holder.otherPaths);
  }
  // In version 1, a group's number is on the path of its largest member, wherever the others are.
  holder.count = std::exchange(holder.path.back().count, 1);
  if (holder.count == 1) return;
  holder.kind = Holder::Kind::Scattered;
  holder.path.back().entries.reset();
}

static void codeParts(Record& record, ReachableHeap& heap) {
  record(heap.objects, heap.liveBytes, heap.finalizationBytes, heap.softBytes, heap.weakBytes,
         heap.directBytes, heap.mappedBytes, heap.classes, heap.isWhole);
}
static void codeParts(Record& record, LoaderGroup& group) {
  record(group.className, group.loaders, group.classes);
}
static void codeParts(Record& record, TrackedMemory& tracked) {
  record(tracked.category, tracked.bytes);
}
static void codeParts(Record& record, MemoryArea& area) {
  record.choice(area.kind, MemoryArea::Kind::Files);
  record(area.usedBytes, area.limitBytes, area.isEstimate, area.count);
  if (record.version > 2) record(area.residentBytes);
}
static void codeParts(Record& record, MemoryLimit& limit) {
  record.choice(limit.source, MemoryLimit::Source::Machine);
  record(limit.bytes);
}
static void codeParts(Record& record, Quota& quota) { record(quota.used, quota.limit); }
static void codeParts(Record& record, ProcessSize& size) {
  record(size.residentBytes, size.isEstimate, size.limit, size.threads, size.files,
         size.reclaimableBytes);
}
static void codeParts(Record& record, NativeBlocks& blocks) {
  record.choice(blocks.kind, NativeBlocks::Kind::Leaked);
  record(blocks.owner, blocks.owners, blocks.count, blocks.bytes, blocks.smallest, blocks.largest,
         blocks.type, blocks.pointsInto, blocks.isText, blocks.usedIn);
}
static void codeParts(Record& record, BlockSizes& sizes) {
  record(sizes.upTo, sizes.count, sizes.bytes);
}
static void codeParts(Record& record, Allocator& malloc) {
  record(malloc.name, malloc.usedBytes, malloc.freeResidentBytes, malloc.trimmableBytes,
         malloc.arenas, malloc.arenasWithFree, malloc.sizes, malloc.owners, malloc.libraries);
}
static void codeParts(Record& record, BufferPools& pools) {
  record(pools.pooledBytes, pools.handedOutBytes, pools.reachableBytes, pools.lastSeenAt,
         pools.handlers);
}
static void codeParts(Record& record, MemoryUse& use) {
  record(use.reachable, use.holders, use.directHolders, use.mappedHolders, use.classHolders,
         use.loaders, use.areas, use.tracked, use.problems);
  if (record.version > 2) record(use.process, use.allocator, use.bufferPools, use.nativeHolders);
}
static void codeParts(Record& record, runtime::StoredOutlook& outlook) {
  record(outlook.thread, outlook.isAbandoned, outlook.heldBy);
}
static void codeParts(Record& record, runtime::StoredReferrer& referrer) {
  record(referrer.thread, referrer.steps);
}

static void codeParts(Record& record, CodePlace& place) { record(place.method, place.bci); }
static void codeParts(Record& record, javalib::FoundException& exception) {
  record(exception.object, exception.stack);
}
static void codeParts(Record& record, javalib::FoundExceptionGroup& group) {
  record(group.example, group.count, group.isInFuture, group.isError);
}
static void codeParts(Record& record, javalib::FoundSign& sign) {
  record.choice(sign.kind, FailureSign::Kind::StoredException);
  record(sign.object, sign.heldIn, sign.name, sign.exception, sign.isBesideWait);
}

static void codeParts(Record& record, PendingStage& stage) { record(stage.call, stage.function); }
static void codeParts(Record& record, javalib::FoundTransaction& transaction) {
  record(transaction.connection, transaction.peer, transaction.localPort);
}

static void codeParts(Record& record, javalib::kotlin::NamedFrame& frame) {
  record(frame.className, frame.method, frame.file, frame.line);
}
static void codeParts(Record& record, Dispatcher& dispatcher) {
  record(dispatcher.address, dispatcher.name, dispatcher.limit, dispatcher.hasEnded);
}
static void codeParts(Record& record, Task& task) {
  record.choice(task.state, Task::State::Queued);
  record.choice(task.wait, Task::Wait::Children);
  record(task.address, task.name, task.parent, task.stack, task.dispatcher, task.thread,
         task.awaited, task.waitsFor, task.isTimed, task.isAbandoned);
}
static void codeParts(Record& record, javalib::kotlin::Coroutines& all) {
  record(all.tasks, all.stacks, all.dispatchers);
  const auto isTask = [&](std::uint32_t index) { return index < all.tasks.size(); };
  for (const Task& task : all.tasks) {
    if (task.stack >= all.stacks.size() || task.dispatcher >= all.dispatchers.size() ||
        !isTask(task.parent.value_or(0)) || !std::ranges::all_of(task.waitsFor, isTask))
      Record::reject();
  }
}

}  // namespace jdump::spi

namespace jdump::runtime {
namespace {

using spi::Section;
using Numbers = std::vector<std::uint64_t>;

constexpr std::uint64_t kMemoryUseVersion = 3;
constexpr std::uint64_t kOutlooksVersion = 1;
constexpr std::uint64_t kReferrersVersion = 1;
constexpr std::uint64_t kCausesVersion = 1;
constexpr std::uint64_t kCoroutinesVersion = 1;
constexpr std::string_view kReferrersKey = "the threads that refer to";

/// The numbers are the version of the description, and then the members.
Section upgradeMemoryUse(const Section& old) {
  spi::Record record(old.bytes, 0, spi::Record::Encoding::Format1Numbers);
  std::uint64_t countOfNumbers = 0;
  record(countOfNumbers, record.version);
  if (record.version == 0 || record.version > 2) spi::Record::reject();
  return sectionOf(record.read<MemoryUse>());
}

/// A thread has its id, whether it is abandoned, and a static field: its class's java.lang.Class or
/// 0, and its index among that class's fields.
Section upgradeOutlooks(const Section& old, const spi::Heap& heap) {
  const auto numbers = old.as<Numbers>(Section::kNumbers);
  std::vector<StoredOutlook> outlooks;
  for (std::span left(numbers); left.size() >= 4; left = left.subspan(4)) {
    outlooks.push_back({static_cast<std::int64_t>(left[0]), left[1] != 0});
    if (left[2] == 0) continue;
    const spi::Class* type = heap.representedBy(left[2]);
    if (type == nullptr || left[3] >= type->declaredFields().size()) spi::Record::reject();
    if (javalib::isOfProgram(type->name()))
      outlooks.back().heldBy = type->name() + "." + type->declaredFields()[left[3]].name;
  }
  return sectionOf(outlooks);
}

/// The key lists the objects, up to the word "but". A thread has the index of its object in that
/// list, its id and its steps.
void splitReferrers(const std::string& key, const Result<Section>& old, spi::Sections& out) {
  const auto numbers =
      spi::attempt([&] { return spi::orThrow(old).as<Numbers>(Section::kNumbers); });
  std::istringstream objects(
      key.substr(kReferrersKey.size(), key.find(" but") - kReferrersKey.size()));
  for (Address object = 0, index = 0; objects >> std::hex >> object; ++index) {
    out.insert_or_assign(
        referrersKeyOf(object), spi::attempt([&] {
          std::vector<StoredReferrer> referrers;
          for (std::span left(spi::orThrow(numbers)); left.size() >= 3; left = left.subspan(3)) {
            if (left[0] == index)
              referrers.push_back(
                  {static_cast<std::int64_t>(left[1]), static_cast<std::uint32_t>(left[2])});
          }
          return sectionOf(referrers);
        }));
  }
}

}  // namespace

std::string referrersKeyOf(Address object) {
  return fmt::format("{} {:#x}", kReferrersKey, object);
}

Section sectionOf(const MemoryUse& use) { return Section::of(use, kMemoryUseVersion); }
Section sectionOf(const std::vector<StoredOutlook>& outlooks) {
  return Section::of(outlooks, kOutlooksVersion);
}
Section sectionOf(const std::vector<StoredReferrer>& referrers) {
  return Section::of(referrers, kReferrersVersion);
}

MemoryUse memoryUseIn(const Section& section) { return section.as<MemoryUse>(kMemoryUseVersion); }
std::vector<StoredOutlook> outlooksIn(const Section& section) {
  return section.as<std::vector<StoredOutlook>>(kOutlooksVersion);
}
std::vector<StoredReferrer> referrersIn(const Section& section) {
  return section.as<std::vector<StoredReferrer>>(kReferrersVersion);
}

std::string stagesKeyOf(std::int64_t thread) {
  return fmt::format("the stages that thread {} awaits", thread);
}
std::string signsKeyOf(std::int64_t thread) {
  return fmt::format("what has failed near thread {}", thread);
}

Section sectionOf(const std::vector<javalib::FoundSign>& signs) {
  return Section::of(signs, kCausesVersion);
}
Section sectionOf(const std::vector<javalib::FoundExceptionGroup>& groups) {
  return Section::of(groups, kCausesVersion);
}
Section sectionOf(const std::vector<PendingStage>& stages) {
  return Section::of(stages, kCausesVersion);
}
Section sectionOf(const std::vector<javalib::FoundTransaction>& transactions) {
  return Section::of(transactions, kCausesVersion);
}
Section sectionOf(const javalib::kotlin::Coroutines& coroutines) {
  return Section::of(
      javalib::kotlin::Coroutines{coroutines.tasks, coroutines.stacks, coroutines.dispatchers},
      kCoroutinesVersion);
}
std::vector<javalib::FoundSign> signsIn(const Section& section) {
  return section.as<std::vector<javalib::FoundSign>>(kCausesVersion);
}
std::vector<javalib::FoundExceptionGroup> exceptionsIn(const Section& section) {
  return section.as<std::vector<javalib::FoundExceptionGroup>>(kCausesVersion);
}
std::vector<PendingStage> stagesIn(const Section& section) {
  return section.as<std::vector<PendingStage>>(kCausesVersion);
}
std::vector<javalib::FoundTransaction> transactionsIn(const Section& section) {
  return section.as<std::vector<javalib::FoundTransaction>>(kCausesVersion);
}
javalib::kotlin::Coroutines coroutinesIn(const Section& section) {
  return section.as<javalib::kotlin::Coroutines>(kCoroutinesVersion);
}

void upgradeFromFormat1(spi::Sections& sections, const spi::Heap& heap) {
  for (const auto& [key, old] : spi::Sections(sections)) {
    if (old && old->version != Section::kNumbers) continue;
    if (key.starts_with(kReferrersKey)) {
      sections.erase(key);
      splitReferrers(key, old, sections);
    } else if (key == kMemoryUseKey || key == kOutlooksKey) {
      sections.at(key) = spi::attempt([&, &old = old, isMemory = key == kMemoryUseKey] {
        return isMemory ? upgradeMemoryUse(spi::orThrow(old))
                        : upgradeOutlooks(spi::orThrow(old), heap);
      });
    }
  }
}

}  // namespace jdump::runtime
