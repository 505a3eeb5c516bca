#include "runtime/native/block_owners.h"

#include <map>

#include "util/library_names.h"
#include "util/text.h"

namespace jdump::runtime {
namespace {

/// A VM may put a header before what it allocates.
constexpr std::uint64_t kLargestHeader = 32;

/// The name that at least a quarter of the sample has, or "".
std::string commonestOf(const std::map<std::string, std::size_t>& counts, std::size_t sample) {
  const auto most =
      std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
  return most != counts.end() && 4 * most->second >= sample ? most->first : "";
}

}  // namespace

bool BlockOwners::claim(Address address, OwnerId owner, bool isOpaque) {
  const auto id = chunks_.blockAt(address);
  if (!id || owners_[*id] != kNobody) return false;
  // A low address could be any number.
  if (address - chunks_.blockOf(*id) > (address >> 32 == 0 ? kLargestHeader : deepestPointer_))
    return false;
  owners_[*id] = owner;
  if (!isOpaque) claimed_.push_back(*id);
  return true;
}

void BlockOwners::claimFrom(spi::AddressRange range, OwnerId owner) {
  const auto scan = [&](spi::AddressRange part) {
    forEachWord(chunks_.memory(), part, [&](Address word, Address /*at*/) {
      if (chunks_.mayHave(word)) claim(word, owner);
    });
  };
  range.size() < 16 * spi::kPageSize || !resident_.isQuick() ? scan(range)
                                                             : resident_.forEachIn(range, scan);
}

void BlockOwners::spreadOneLevel() {
  for (const ChunkId id : std::exchange(claimed_, {})) {
    // A block has the first word of the next chunk too.
    claimFrom({chunks_.blockOf(id), chunks_.rangeOf(id).end + spi::kWordSize}, owners_[id]);
  }
}

void BlockOwners::spread() {
  while (!claimed_.empty()) {
    spreadOneLevel();
  }
}

void BlockOwners::spreadOnly(int levels, const std::function<void()>& claimSome) {
  std::vector<ChunkId> earlier = std::exchange(claimed_, {});
  deepestPointer_ = kLargestHeader;
  claimSome();
  for (; levels > 0; --levels) {
    waiting_.insert(waiting_.end(), claimed_.begin(), claimed_.end());
    spreadOneLevel();
  }
  deepestPointer_ = UINT64_MAX;
  waiting_.insert(waiting_.end(), claimed_.begin(), claimed_.end());
  claimed_ = std::move(earlier);
}

void BlockOwners::resume() {
  claimed_.insert(claimed_.end(), waiting_.begin(), waiting_.end());
  waiting_.clear();
}

void BlockTally::add(const MallocChunks& chunks, ChunkId id) {
  constexpr std::size_t kLargestSample = 64;
  const std::uint64_t size = chunks.rangeOf(id).size();
  blocks_.smallest = blocks_.count == 0 ? size : std::min(blocks_.smallest, size);
  blocks_.largest = std::max(blocks_.largest, size);
  blocks_.bytes += size;
  if ((blocks_.count++ & (stride_ - 1)) != 0) return;
  sample_.push_back(id);
  if (sample_.size() < kLargestSample) return;
  for (std::size_t i = 0; i < kLargestSample / 2; ++i) {
    sample_[i] = sample_[2 * i];
  }
  sample_.resize(kLargestSample / 2);
  stride_ *= 2;
}

NativeBlocks BlockTally::describe(const spi::Process& process, const MallocChunks& chunks) const {
  constexpr std::string_view kVtable = "vtable for ";
  constexpr Address kLookedAt = 128;
  std::map<std::string, std::size_t> types;
  std::map<std::string, std::size_t> libraries;
  std::uint64_t bytes = 0;
  std::uint64_t textBytes = 0;
  for (const ChunkId id : sample_) {
    const Address block = chunks.blockOf(id);
    bytes += chunks.rangeOf(id).size();
    if (beginsWithText(chunks.memory(), block)) textBytes += chunks.rangeOf(id).size();
    bool hasLibrary = false;
    const auto note = [&](Address word, Address at) {
      const spi::Module* module = hasLibrary ? nullptr : process.moduleAt(word);
      if (module == nullptr ||
          util::ownerOfLibrary(module->facts().path) == util::LibraryOwner::System)
        return;
      hasLibrary = true;
      ++libraries[std::string(util::fileNameOf(module->facts().path))];
      const std::string symbol =
          at == block ? spi::probe([&] { return module->symbolAt(word); }).value_or("") : "";
      if (symbol.starts_with(kVtable)) ++types[symbol.substr(kVtable.size())];
    };
    forEachWord(chunks.memory(), {block, std::min(chunks.rangeOf(id).end, block + kLookedAt)},
                note);
  }
  NativeBlocks described = blocks_;
  described.type = commonestOf(types, sample_.size());
  described.pointsInto = commonestOf(libraries, sample_.size());
  described.isText = 2 * textBytes > bytes;
  return described;
}

}  // namespace jdump::runtime
