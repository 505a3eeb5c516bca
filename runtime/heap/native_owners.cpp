#include "runtime/heap/native_owners.h"

#include <unordered_map>

#include "heap/native_pointers.h"
#include "javalib/jdk/direct_blocks.h"
#include "runtime/native/modules.h"
#include "util/library_names.h"
#include "util/text.h"

namespace jdump::runtime {
namespace {

using BlockKind = NativeBlocks::Kind;

constexpr BlockOwners::OwnerId kDirectBuffers = 1;
constexpr BlockOwners::OwnerId kVm = 2;
constexpr BlockOwners::OwnerId kFirstModule = 3;

BlockOwners::OwnerId firstObjectIn(const spi::Process& process) {
  return kFirstModule + static_cast<BlockOwners::OwnerId>(process.modules().size());
}

void forEachInUse(const MallocChunks& chunks, const auto& visit) {
  for (ChunkId id = 0; id < chunks.size(); ++id) {
    if (chunks.stateOf(id) == MallocChunks::State::InUse) visit(id);
  }
}

}  // namespace

// A block that is reused keeps the pointers that were in it, which often lead into the VM's many
// structures. So the VM first takes those that are nearest to it, and through which all its others
// are linked. Stacks have the most stale pointers, and come last.
NativeOwners::NativeOwners(const spi::Process& process, const MallocChunks& chunks,
                           const ResidentPages& resident,
                           std::span<const spi::AddressRange> otherMemory,
                           const spi::VmMemory& ofVm, const heap::HeapTrace& trace)
    : process_(process), chunks_(chunks), trace_(trace), owners_(chunks, resident) {
  std::vector<spi::AddressRange> buffers = javalib::directBlocksOf(trace.graph().heap());
  for (const spi::AddressRange& buffer : buffers) {
    owners_.claim(buffer.begin, kDirectBuffers, true);
  }
  // One stale pointer into a long list of these would give all the rest to the wrong owner.
  forEachInUse(chunks, [&](ChunkId id) {
    const spi::AddressRange block{chunks.blockOf(id), chunks.rangeOf(id).end};
    if (ofVm.isOwnBlock != nullptr && ofVm.isOwnBlock(chunks.memory(), block) &&
        owners_.claim(block.begin, kVm, true))
      buffers.push_back(block);
  });
  claimForJava();
  claimForModules(false);
  owners_.spreadOnly(2, [&] { claimForModules(true); });
  owners_.spread();
  owners_.resume();
  // These roots were only tried for pointers to the beginnings of blocks.
  claimForModules(true);
  for (const spi::AddressRange& range : otherMemory) {
    owners_.claimFrom(range, kVm);
  }
  for (const spi::AddressRange& buffer : buffers) {
    owners_.claimFrom(buffer, kVm);
  }
  for (const ImageThread& thread : process.facts().threads) {
    for (const Register& each : thread.registers) {
      owners_.claim(each.value, kVm);
    }
  }
  owners_.spread();
  const OwnerId firstObject = firstObjectIn(process);
  forEachInUse(chunks, [&](ChunkId id) {
    if (owners_.ownerOf(id) >= firstObject)
      weights_[owners_.ownerOf(id) - firstObject].bytes += chunks.rangeOf(id).size();
  });
}

void NativeOwners::claimForJava() {
  std::vector<heap::NativePointer> pointers =
      findNativePointers(trace_, [&](Address value) { return chunks_.blockAt(value).has_value(); });
  std::ranges::stable_sort(pointers, {}, &heap::NativePointer::owner);
  for (const heap::NativePointer& pointer : pointers) {
    const bool isKnown = !weights_.empty() && weights_.back().object == pointer.owner;
    const auto index = static_cast<OwnerId>(weights_.size() - (isKnown ? 1 : 0));
    if (owners_.claim(pointer.target, firstObjectIn(process_) + index) && !isKnown)
      weights_.push_back({pointer.owner});
  }
}

void NativeOwners::claimForModules(bool ofVm) {
  OwnerId id = kFirstModule;
  for (const spi::Module* module : process_.modules()) {
    const util::LibraryOwner owner = util::ownerOfLibrary(module->facts().path);
    if (ofVm == (owner == util::LibraryOwner::Vm || owner == util::LibraryOwner::System)) {
      for (const spi::AddressRange& data : staticDataOf(*module, mappings_)) {
        owners_.claimFrom(data, ofVm ? kVm : id);
      }
    }
    ++id;
  }
}

std::map<ChunkId, std::string> NativeOwners::formerOwners() const {
  constexpr std::size_t kEnough = 10'000;
  std::map<ChunkId, std::string> fields;
  const auto isLeaked = [&](Address value) {
    const auto id = fields.size() < kEnough ? chunks_.blockAt(value) : std::nullopt;
    return id && owners_.ownerOf(*id) == BlockOwners::kNobody;
  };
  spi::probe([&] {
    forEachPointerInGarbage(trace_.graph().source(), isLeaked,
                            [&](Address value, const std::string& field) {
                              fields.emplace(*chunks_.blockAt(value), field);
                            });
  });
  return fields;
}

// A size that has much of the leak is a group, and all other sizes are one more.
std::vector<NativeBlocks> NativeOwners::leakedGroups() const {
  constexpr std::uint64_t kWorthExplaining = 4 << 20;
  std::unordered_map<std::uint64_t, std::uint64_t> bytesBySize;
  std::uint64_t all = 0;
  const auto forEachLeaked = [&](const auto& visit) {
    forEachInUse(chunks_, [&](ChunkId id) {
      if (owners_.ownerOf(id) == BlockOwners::kNobody) visit(id, chunks_.rangeOf(id).size());
    });
  };
  forEachLeaked([&](ChunkId /*id*/, std::uint64_t size) {
    bytesBySize[size] += size;
    all += size;
  });
  std::erase_if(bytesBySize, [&](const auto& entry) { return 5 * entry.second < all; });
  const auto groupOf = [&](std::uint64_t size) { return bytesBySize.contains(size) ? size : 0; };
  std::map<std::uint64_t, BlockTally> tallies;
  forEachLeaked([&](ChunkId id, std::uint64_t size) { tallies[groupOf(size)].add(chunks_, id); });

  // Garbage may point at a small block that leads to the large ones, so one field is for all.
  std::map<std::string, std::uint64_t> pointersByField;
  for (const auto& entry : all >= kWorthExplaining ? formerOwners() : decltype(formerOwners())()) {
    ++pointersByField[entry.second];
  }
  const auto field =
      std::ranges::max_element(pointersByField, {}, [](const auto& entry) { return entry.second; });
  constexpr std::uint64_t kMoreThanChance = 4;
  std::vector<NativeBlocks> groups;
  for (const auto& entry : tallies) {
    NativeBlocks& group = groups.emplace_back(entry.second.describe(process_, chunks_));
    group.kind = BlockKind::Leaked;
    if (field != pointersByField.end() && field->second >= kMoreThanChance)
      std::tie(group.owner, group.owners) = *field;
  }
  return groups;
}

std::vector<NativeBlocks> NativeOwners::groups() const {
  constexpr std::size_t kMostGroups = 12;
  struct Group {
    BlockTally tally;
    std::uint64_t objects = 0;
  };
  std::map<std::pair<BlockKind, std::string>, Group> byOwner;
  std::vector<Group*> groupOf{nullptr, &byOwner[{BlockKind::OfDirectBuffers, ""}],
                              &byOwner[{BlockKind::OfVm, ""}]};
  for (const spi::Module* module : process_.modules()) {
    groupOf.push_back(
        &byOwner[{BlockKind::OfLibrary, std::string(util::fileNameOf(module->facts().path))}]);
  }
  for (const heap::NativeWeight& each : weights_) {
    const heap::LoadedClass* loaded = trace_.graph().classes().withMirror(each.object);
    const spi::Class& type =
        loaded != nullptr ? *loaded->type : trace_.graph().heap().classOf(each.object);
    const BlockKind kind = each.isLive ? BlockKind::OfJavaObjects : BlockKind::AwaitingCleanup;
    ++groupOf.emplace_back(&byOwner[{kind, type.name()}])->objects;
  }
  forEachInUse(chunks_, [&](ChunkId id) {
    if (Group* group = groupOf[owners_.ownerOf(id)]) group->tally.add(chunks_, id);
  });
  std::vector<NativeBlocks> all = leakedGroups();
  for (const auto& [owner, group] : byOwner) {
    if (group.tally.bytes() == 0) continue;
    NativeBlocks& blocks = all.emplace_back(group.tally.describe(process_, chunks_));
    std::tie(blocks.kind, blocks.owner) = owner;
    blocks.owners = group.objects;
  }
  std::ranges::stable_sort(all, std::greater(), &NativeBlocks::bytes);
  all.resize(std::min(all.size(), kMostGroups));
  if (!all.empty() && all.front().kind == BlockKind::AwaitingCleanup)
    spi::probe([&] {
      all.front().usedIn = commonestFieldFor(trace_.graph().source(), all.front().owner);
    });
  return all;
}

}  // namespace jdump::runtime
