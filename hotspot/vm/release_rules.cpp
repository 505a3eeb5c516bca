#include "hotspot/vm/release_rules.h"

#include "hotspot/vm/libjvm_symbols.h"
#include "spi/limits.h"

namespace jdump::hotspot {
namespace {

int readFeature(const VmTables& tables) {
  // Until JDK 9 the VM had version numbers of its own.
  if (!tables.has("Abstract_VM_Version::_vm_security_version")) return 8;
  return static_cast<int>(tables.member("Abstract_VM_Version::_vm_major_version").read());
}

}  // namespace

ReleaseRules::ReleaseRules(const spi::Memory& memory, const VmTables& tables, const VmFlags& flags,
                           spi::AddressRange libjvm)
    : memory_(memory),
      tables_(tables),
      libjvm_(libjvm),
      feature_(readFeature(tables)),
      objectValuesHaveRootFlag_(feature_ >= 22 || flags.has("ReduceAllocationMerges")),
      // The frame anchor is followed by the thread's entry point, and then by the JNIEnv.
      jniEnvOffset_(tables.member("JavaThread::_anchor").offset() + tables.size("JavaFrameAnchor") +
                    kWordSize) {}

bool ReleaseRules::isAnonymousClass(Address klass) const {
  if (feature_ >= 15) return false;
  if (const auto bit = tables_.findConstant("InstanceKlass::_misc_is_anonymous")) {
    return (tables_.member("InstanceKlass::_misc_flags").read(klass) & *bit) != 0;
  }
  // JDK 8 keeps the flags just before the class file's minor version.
  constexpr std::uint16_t kAnonymous = 1 << 3;
  return (memory_.u16(tables_.member("InstanceKlass::_minor_version").in(klass)-2) & kAnonymous) !=
         0;
}

bool ReleaseRules::isHiddenMethod(Address method, Address constMethod) const {
  constexpr std::uint64_t kHiddenInConstMethod = 1 << 12;
  if (constMethodFlags_) return (constMethodFlags_->read(constMethod) & kHiddenInConstMethod) != 0;
  if (methodFlags_) return (methodFlags_->read(method) & tables_.constant("Method::_hidden")) != 0;
  // JDK 8 has bit fields in the byte after the intrinsic's id.
  constexpr std::uint8_t kHiddenBitField = 1 << 3;
  return (memory_.u8(tables_.member("Method::_intrinsic_id").in(method) + 1) & kHiddenBitField) !=
         0;
}

std::optional<Address> ReleaseRules::jniEnv(Address thread) const {
  // A JNIEnv points to the function table, whose first four slots are reserved.
  constexpr Address kGetVersionSlot = 4;
  const Address env = thread + jniEnvOffset_;
  const Address table = memory_.word(env);
  const bool isTable = libjvm_.contains(table) && memory_.tryWord(table) == Address{0} &&
                       memory_.tryWord(table + kGetVersionSlot * kWordSize).value_or(0) != 0;
  return isTable ? std::optional(env) : std::nullopt;
}

/// The address of the first word of a JavaThread that `test` accepts.
std::optional<Address> ReleaseRules::findInThread(Address thread,
                                                  const std::function<bool(Address)>& test) const {
  const Address end = thread + tables_.size("JavaThread");
  for (Address slot = thread; slot < end; slot += kWordSize) {
    if (spi::probe([&] { return test(slot); }).value_or(false)) return slot;
  }
  return std::nullopt;
}

// From JDK 17 the suspension flag follows the HandshakeState, which begins with a pointer to its
// thread and ends with a named lock and one word more.
std::optional<Address> ReleaseRules::findSuspendedOffset(Address thread) const {
  const auto state =
      findInThread(thread, [&](Address slot) { return memory_.word(slot) == thread; });
  const auto name = findInThread(thread, [&](Address slot) {
    return state && slot > *state && memory_.text(memory_.word(slot), 14) == "HandshakeState";
  });
  if (!name) return std::nullopt;
  // JDK 26 gives suspension a structure of its own: the thread, the handshake's lock, the flag.
  const auto manager = findInThread(thread, [&](Address slot) {
    const spi::AddressRange handshake{*state, *name};
    return slot > *name && memory_.word(slot) == thread &&
           handshake.contains(memory_.word(slot + kWordSize));
  });
  if (manager) return *manager + 2 * kWordSize - thread;
  // A flag for asynchronous exceptions came before the suspension flag when they became handshakes,
  // in JDK 19.
  const Address skipped = tables_.has("JavaThread::_pending_async_exception") ? 0 : 1;
  return *name + 2 * kWordSize + skipped - thread;
}

std::optional<bool> ReleaseRules::isSuspended(Address thread) const {
  if (suspendBits_) {
    const std::uint64_t either = *suspendBits_ | tables_.constant("Thread::_ext_suspended");
    return (tables_.member("JavaThread::_suspend_flags").read(thread) & either) != 0;
  }
  if (!suspendedOffset_) suspendedOffset_ = findSuspendedOffset(thread);
  if (!suspendedOffset_) return std::nullopt;
  const std::uint8_t flag = memory_.u8(thread + *suspendedOffset_);
  return flag <= 1 ? std::optional(flag == 1) : std::nullopt;
}

// The anchor's offset is the stub's second field, or in JDK 21 its third. The thread follows it.
Address ReleaseRules::upcallAnchor(Address stub, Address sp, Address thread) const {
  const auto listed = tables_.findMember("UpcallStub::_frame_data_offset");
  for (const Address field : {kWordSize, 2 * kWordSize}) {
    const Address anchor =
        sp + memory_.u32(listed ? listed->in(stub) : stub + tables_.size("RuntimeBlob") + field);
    if (memory_.tryWord(anchor + tables_.size("JavaFrameAnchor")) == thread) return anchor;
  }
  spi::corrupt("there is no call from a foreign function at {:#x}", sp);
}

Address ReleaseRules::allocationEnd(Address buffer) const {
  // The word before _desired_size is the real end: a field of its own from JDK 11, and before that
  // the ordinary end.
  const Address last = tables_.member("ThreadLocalAllocBuffer::_desired_size").in(buffer)-kWordSize;
  return memory_.word(last);
}

// In words: a part for the processor, the parent, the Continuation, a chunk, and the flags.
ReleaseRules::ContinuationEntry ReleaseRules::continuationEntry(Address entry) const {
  constexpr Address kUsualSize = 64;
  const std::uint32_t flags = memory_.u32(spi::plusWords(entry, 4));
  const Address parent = memory_.word(spi::plusWords(entry, 1));
  if (flags > 1 || (parent != 0 && parent <= entry))
    spi::corrupt("no continuation was entered at {:#x}", entry);
  return {parent, memory_.word(spi::plusWords(entry, 2)), flags != 0,
          entry + spi::alignUp(tables_.findSize("ContinuationEntry").value_or(kUsualSize),
                               2 * kWordSize)};
}

// In words: two links, a platform thread, a handle to a virtual thread, and the monitor.
Address ReleaseRules::monitorOfWaiter(Address waiter) const {
  if (memory_.word(spi::plusWords(waiter, 2)) != 0 ||
      memory_.word(spi::plusWords(waiter, 3)) == 0) {
    spi::corrupt("there is no virtual thread's ObjectWaiter at {:#x}", waiter);
  }
  return memory_.word(spi::plusWords(waiter, 4));
}

// Only one other field of a JavaThread can hold such a class: that for the result of a VM call.
bool ReleaseRules::recordsWaitFor(Address thread, Address klass) const {
  const auto result = tables_.findMember("JavaThread::_vm_result_2");
  const auto holdsClass = [&](Address at) {
    return memory_.word(at) == klass && (!result || at != result->in(thread));
  };
  return findInThread(thread, holdsClass).has_value();
}

// In words of a StubCodeDesc: a link, a group and a name, then in JDK 8 a number, then the bounds.
std::optional<std::string> ReleaseRules::stubName(const spi::Module& libjvm, Address pc) const {
  constexpr std::size_t kMostStubs = 10'000;
  const std::int64_t bounds = feature_ == 8 ? 4 : 3;
  Address stub = memory_.word(requireStaticMember(libjvm, "StubCodeDesc", "_list"));
  for (std::size_t count = 0; stub != 0 && count < kMostStubs; ++count, stub = memory_.word(stub)) {
    const spi::AddressRange code{memory_.word(spi::plusWords(stub, bounds)),
                                 memory_.word(spi::plusWords(stub, bounds + 1))};
    if (code.contains(pc)) return memory_.cString(memory_.word(spi::plusWords(stub, 2)));
  }
  return std::nullopt;
}

// The mode is none, some or all. Each list is a length, a capacity, and a pointer to thread ids.
ReleaseRules::VirtualSuspensions ReleaseRules::virtualSuspensions(const spi::Module& libjvm) const {
  const auto variable = [&](std::string_view name) {
    return requireStaticMember(libjvm, "JvmtiVTSuspender", name);
  };
  const std::uint32_t mode = memory_.u32(variable("_SR_mode"));
  VirtualSuspensions suspensions{mode == 2, {}};
  if (mode == 0) return suspensions;
  const Address list =
      memory_.word(variable(suspensions.all ? "_not_suspended_list" : "_suspended_list"));
  const std::uint32_t length = memory_.u32(list);
  if (mode > 2 || length > spi::limits::kThreads)
    spi::corrupt("the list of suspended threads is damaged");
  for (std::int64_t i = 0; i < length; ++i) {
    suspensions.exceptions.insert(
        static_cast<std::int64_t>(memory_.word(spi::plusWords(memory_.word(list + kWordSize), i))));
  }
  return suspensions;
}

ReleaseRules::StackWatermark ReleaseRules::stackWatermark(Address thread) const {
  // In words: a vtable, the state, the watermark, a link, the thread and an iterator, whose
  // second word is the stack pointer of the last frame healed.
  constexpr std::int64_t kState = 1;
  constexpr std::int64_t kThread = 4;
  constexpr std::int64_t kIterator = 5;
  const auto isColor = [](std::uint64_t value) { return value >= 0x1000 && value <= 0xffff; };
  // A stale pointer in the thread may pass the tests of vtable and thread, so the colour is tested
  // too.
  const auto slot = findInThread(thread, [&](Address at) {
    const Address candidate = memory_.word(at);
    return libjvm_.contains(memory_.tryWord(candidate).value_or(0)) &&
           memory_.word(spi::plusWords(candidate, kThread)) == thread &&
           isColor(memory_.u32(spi::plusWords(candidate, kState)) >> 1);
  });
  if (!slot)
    spi::unavailable("ZGC's stack watermark of the thread at {:#x} cannot be found", thread);
  const Address watermark = memory_.word(*slot);
  const std::uint32_t state = memory_.u32(spi::plusWords(watermark, kState));
  if ((state & 1) != 0) return {{{state >> 1, 0}}};
  const Address iterator = memory_.word(spi::plusWords(watermark, kIterator));
  StackWatermark result{{{state >> 1, memory_.word(iterator + kWordSize)}}};

  // Past a lock and a list come three older pairs of colour and limit, and the newest's index.
  constexpr std::int64_t kFirstPlace = 20;
  constexpr std::int64_t kLastPlace = 26;
  constexpr std::int64_t kPairs = 3;
  for (std::int64_t place = kFirstPlace; place <= kLastPlace; ++place) {
    const std::uint64_t color = memory_.word(spi::plusWords(watermark, place));
    const std::int64_t newest = memory_.u32(spi::plusWords(watermark, place + 2 * kPairs));
    if (!isColor(color) || newest >= kPairs) continue;
    for (std::int64_t i = newest; i >= 0; --i) {
      const Address pair = spi::plusWords(watermark, place + 2 * i);
      result.bands.push_back({memory_.word(pair), memory_.word(pair + kWordSize)});
    }
    break;
  }
  return result;
}

// A ZGeneration holds its id, then the heap's page allocator and page table, then the table.
ReleaseRules::ForwardingTables ReleaseRules::forwardingTables(Address heap) const {
  const Address allocator = tables_.member("ZHeap::_page_allocator").in(heap);
  const Address pages = tables_.member("ZHeap::_page_table").in(heap);
  ForwardingTables found;
  for (Address at = heap + kWordSize; at < heap + tables_.size("ZHeap"); at += kWordSize) {
    const Address table = at + 2 * kWordSize;
    if (memory_.word(at) != allocator || memory_.word(at + kWordSize) != pages ||
        memory_.word(table) == 0) {
      continue;
    }
    (memory_.u8(at - kWordSize) == 0 ? found.young : found.old) = table;
  }
  if (found.young == 0 || found.old == 0)
    spi::unavailable("ZGC's forwarding tables cannot be found");
  return found;
}

// In words of a GCMemoryManager, past its pools: a count, a timer's sum, and the records of the
// last collection and of the current one. Each of those begins with its number, start and end.
ReleaseRules::CollectorRecord ReleaseRules::collectorRecord(const spi::Module& libjvm,
                                                            bool isMajor) const {
  if (feature_ != 8) spi::unavailable("only JDK 8's collector beans can be read");
  const Address manager = memory_.word(requireStaticMember(
      libjvm, "MemoryService", isMajor ? "_major_gc_manager" : "_minor_gc_manager"));
  const auto word = [&](Address base, std::int64_t index) {
    return memory_.word(spi::plusWords(base, index));
  };
  const Address last = word(manager, 20);
  const CollectorRecord record{word(manager, 13), word(manager, 14), word(last, 2),
                               word(word(manager, 22), 1)};
  if (word(last, 0) != record.count || record.time > record.lastEnd)
    spi::corrupt("there is no collector's record at {:#x}", manager);
  return record;
}

ReleaseRules::SharedArchive ReleaseRules::unlistedSharedArchive(const spi::Module& libjvm) const {
  constexpr std::uint32_t kMagic = 0xf00baba2;
  constexpr Address kHeaderInInfo = 16;
  constexpr Address kReadOnlyBase = 48;
  const Address current = requireStaticMember(libjvm, "FileMapInfo", "_current_info");
  // The file has all of the header but its vtable.
  const Address header = memory_.word(memory_.word(current) + kHeaderInInfo) + kWordSize;
  if (memory_.u32(header) != kMagic) spi::corrupt("there is no CDS header at {:#x}", header);
  return {header, {memory_.word(header + kReadOnlyBase)}};
}

}  // namespace jdump::hotspot
