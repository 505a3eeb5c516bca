#include "runtime/crash/core_evidence.h"

#include <set>

#include "javalib/native_handles.h"
#include "runtime/crash/fault.h"
#include "runtime/crash/stored_evidence.h"
#include "runtime/native/malloc_chunks.h"
#include "util/library_names.h"
#include "util/text.h"

namespace jdump::runtime {
namespace {

using ChunkState = MallocChunks::State;

class EvidenceReader {
 public:
  EvidenceReader(const spi::Process& process, const spi::Jvm* jvm,
                 const javalib::ThreadIndex* threads, Crash crash)
      : process_(process), jvm_(jvm), threads_(threads), crash_(std::move(crash)) {}

  CrashEvidence read() && {
    constexpr std::size_t kLongestInstruction = 15;
    const auto code =
        spi::probe([&] { return memory_.bytes(crash_.pc.value_or(0), kLongestInstruction); });
    examineFault(process_.architecture().name, code.value_or(std::vector<std::byte>()), mappings_,
                 crash_);
    if (!crash_.thread) return evidence_;
    stack_ = crash_.thread->stack({.nativeFrames = true});
    if (isInMalloc()) evidence_.block = findDamagedBlock();
    if (jvm_ == nullptr) return evidence_;
    evidence_.ownerOfEnv = findOwnerOfEnv();
    if (!crash_.thread->isNative()) evidence_.handle = findHandle();
    return evidence_;
  }

 private:
  const MallocChunks& chunks() {
    if (chunks_) return *chunks_;
    const ResidentPages resident(process_);
    std::vector<spi::AddressRange> heap;
    if (jvm_ != nullptr) heap = {jvm_->heapLayout().addresses()};
    return chunks_.emplace(process_,
                           findMallocRegions(process_, without(process_.anonymousRanges(), heap),
                                             resident.isQuick() ? &resident : nullptr));
  }

  /// The native frames from the one that the signal interrupted down to the first Java frame.
  std::span<const NativeFrame> ownFrames() const {
    const auto& all = stack_.nativeFrames;
    const auto end = std::ranges::find_if(all, [](const auto& each) { return each.position != 0; });
    const auto first =
        std::find_if(all.begin(), end, [&](const auto& each) { return each.pc == crash_.pc; });
    return {first != end ? first : all.begin(), end};
  }

  /// Calls `visit` with each word of those frames, and the frame that it is of, until that returns
  /// true. A function saves its caller's registers, so a word may be the caller's.
  void searchFrames(const auto& visit) const {
    constexpr Address kMostOfFrame = 1024;
    const std::span<const NativeFrame> frames = ownFrames();
    for (const Register& each : crash_.registers) {
      if (!frames.empty() && visit(each.value, frames.begin())) return;
    }
    for (auto frame = frames.begin(); frame != frames.end(); ++frame) {
      const Address sp = frame->stackPointer.value_or(0);
      const Address next = frame + 1 != frames.end() ? frame[1].stackPointer.value_or(sp) : sp + 64;
      for (Address at = sp; at < std::min(next, sp + kMostOfFrame); at += spi::kWordSize) {
        if (visit(memory_.tryWord(at).value_or(0), frame)) return;
      }
    }
  }

  bool isInMalloc() const {
    const std::string message = crash_.message.value_or("");
    if (crash_.cause == Crash::Cause::Abort)
      return util::startsWithAny(message, {"free", "double free", "malloc", "corrupted", "realloc",
                                           "munmap_chunk", "Fatal glibc error: malloc", "tcache"});
    for (const NativeFrame& frame : ownFrames()) {
      if (util::ownerOfLibrary(frame.module.value_or("")) != util::LibraryOwner::System) break;
      const std::string name = frame.location.function.value_or("");
      if (name.ends_with("alloc") || name.ends_with("free")) return true;
    }
    return false;
  }

  std::string userOf(Address block) const {
    std::string user;
    const auto end = ownFrames().end();
    searchFrames([&](Address word, auto frame) {
      frame = std::find_if(frame, end, [](const NativeFrame& each) {
        return util::ownerOfLibrary(each.module.value_or("")) != util::LibraryOwner::System;
      });
      if (word == block && frame != end) user = frame->location.function.value_or("");
      return word == block;
    });
    return user;
  }

  DamagedBlock describe(DamagedBlock::Kind kind, ChunkId id) {
    const spi::AddressRange range = chunks().rangeOf(id);
    const Address block = chunks().blockOf(id);
    return {kind, block, range.size() - spi::kWordSize,
            beginsWithText(memory_, range.end - spi::kWordSize / 2), userOf(block)};
  }

  std::optional<DamagedBlock> findDamagedBlock() {
    // The arena that aborts is locked, so a lock says nothing here.
    for (const MallocChunks::Damage& damage : chunks().damage()) {
      if (damage.before && chunks().stateOf(*damage.before) == ChunkState::InUse)
        return describe(DamagedBlock::Kind::Overrun, *damage.before);
    }
    std::optional<DamagedBlock> freed;
    if (crash_.message.value_or("").find("double free") == std::string::npos) return freed;
    searchFrames([&](Address word, auto /*frame*/) {
      const auto id = chunks().at(word);
      if (id && chunks().stateOf(*id) != ChunkState::InUse && chunks().blockOf(*id) == word)
        freed = describe(DamagedBlock::Kind::Freed, *id);
      return freed.has_value();
    });
    return freed;
  }

  std::string findOwnerOfEnv() const {
    std::map<Address, JavaThread> others;
    for (const JavaThread thread : threads_->all()) {
      if (thread != crash_.thread && !thread.isVirtual() && thread != crash_.thread->carrier())
        if (const auto env = thread.jniEnv()) others.emplace(*env, thread);
    }
    // The VM's own frames have other threads' for their own reasons.
    std::string owner;
    searchFrames([&](Address word, auto frame) {
      if (others.contains(word) && frame->module && util::isOfProgram(*frame->module))
        owner = others.at(word).name();
      return !owner.empty();
    });
    return owner;
  }

  // A method that has no more use for `this` has no root for it, but its frame may still have it.
  std::vector<Address> objectsInFrames() const {
    constexpr std::uint32_t kMostFrames = 8;
    constexpr Address kSearchedStack = 512;
    spi::RootList roots;
    threads_->inVm(*crash_.thread).addRoots(roots);
    std::vector<Address> objects;
    for (const spi::Root& root : roots.roots) {
      if (root.frame < kMostFrames) objects.push_back(root.object);
    }
    const auto offer = [&, heap = jvm_->heapLayout().addresses()](Address word, Address /*at*/) {
      if (heap.contains(word) && spi::probe([&] { return jvm_->heap().hasObjectAt(word); }) == true)
        objects.push_back(word);
    };
    const Address sp =
        (ownFrames().empty() ? crash_.stackPointer : ownFrames().back().stackPointer).value_or(0);
    forEachWord(memory_, {sp, sp + kSearchedStack}, offer);
    for (const Register& each : crash_.registers) {
      offer(each.value, 0);
    }
    return objects;
  }

  bool wasPassed(Address value) const {
    bool isFound = false;
    searchFrames([&](Address word, auto /*frame*/) { return isFound = word == value; });
    return isFound;
  }

  void addState(NativeHandle& handle) {
    const spi::Mapping* mapping = mappingAt(mappings_, handle.value);
    if (const auto id = chunks().at(handle.value)) {
      const bool isInUse = chunks().stateOf(*id) == ChunkState::InUse;
      handle.state = isInUse ? NativeHandle::State::InUse : NativeHandle::State::Freed;
      if (isInUse && !handle.length) handle.length = chunks().rangeOf(*id).end - handle.value;
    } else if (mapping == nullptr || !mapping->isReadable) {
      handle.state = NativeHandle::State::Unmapped;
    }
  }

  /// How well the handle explains the crash. 0 if it does not.
  int weigh(NativeHandle& handle, bool isInFrame) {
    using enum NativeHandle::State;
    constexpr std::uint64_t kNear = 64 << 10;
    constexpr std::uint64_t kLargestBuffer = 64 << 20;
    const FaultPlace place = evidence_.place.value_or(FaultPlace());
    const bool isNull = place.kind == FaultPlace::Kind::Null;
    if (handle.value == 0)
      return isNull && isInFrame ? 1 + static_cast<int>(!handle.closedBy.empty()) : 0;
    addState(handle);
    const std::uint64_t offset = place.address - handle.value;
    const std::uint64_t length =
        handle.length.value_or(handle.state == Unmapped ? kLargestBuffer : 0);
    const bool isCandidate = evidence_.place && !isNull && handle.value >> 32 != 0;
    handle.hasFaultAddress = isCandidate && offset < length + kNear;
    if (handle.hasFaultAddress) return offset < length ? 7 : 6;
    if ((handle.state == Freed || (handle.state == InUse && !handle.closedBy.empty())) &&
        wasPassed(handle.value))
      return 4 + static_cast<int>(isInFrame);
    // Java code adds an offset to the very address that it has.
    const bool isOfJavaCode =
        ownFrames().empty() ||
        ownFrames().front().location.function.value_or("").starts_with("Unsafe_");
    handle.hasFaultAddress = isCandidate && isOfJavaCode && handle.state == InUse && isInFrame &&
                             offset + (Address{1} << 36) < Address{1} << 37;
    return handle.hasFaultAddress ? 3 : 0;
  }

  std::optional<NativeHandle> findHandle() {
    constexpr std::size_t kMostObjects = 300;
    std::vector<Address> objects = objectsInFrames();
    const std::size_t inFrames = objects.size();
    std::set<Address> seen;
    std::optional<NativeHandle> best;
    int most = 0;
    for (std::size_t i = 0; i < std::min(objects.size(), kMostObjects); ++i) {
      if (!seen.insert(objects[i]).second) continue;
      spi::probe([&] {
        const spi::Object object(jvm_->heap(), objects[i]);
        for (NativeHandle& handle : javalib::nativeHandlesOf(object)) {
          const int weight = weigh(handle, i < inFrames);
          if (weight > most) std::tie(best, most) = std::pair(handle, weight);
        }
        if (i < inFrames) std::ranges::copy(javalib::partsOf(object), std::back_inserter(objects));
      });
    }
    return best;
  }

  const spi::Process& process_;
  const spi::Memory& memory_ = process_.memory().unrecorded();
  const spi::Jvm* jvm_;
  const javalib::ThreadIndex* threads_;
  Crash crash_;
  CrashEvidence& evidence_ = crash_.evidence;
  std::vector<spi::Mapping> mappings_ = process_.mappings();
  JavaStack stack_;
  std::optional<MallocChunks> chunks_;
};

}  // namespace

void addEvidence(const spi::Process& process, const spi::Jvm* jvm,
                 const javalib::ThreadIndex* threads, Crash& crash) {
  constexpr std::string_view kWhat = "what caused the crash";
  if (crash.cause != Crash::Cause::Fault && crash.cause != Crash::Cause::Abort &&
      crash.cause != Crash::Cause::VmError)
    return;
  process.gapLog().readDetail(kWhat, [&] {
    crash.evidence = evidenceIn(process.section(kEvidenceKey, kWhat, [&] {
      return sectionOf(EvidenceReader(process, jvm, threads, crash).read());
    }));
  });
}

}  // namespace jdump::runtime
