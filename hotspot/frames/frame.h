#pragma once

#include <optional>

#include "hotspot/code/code_cache.h"
#include "hotspot/code/method_scopes.h"
#include "hotspot/code/methods.h"
#include "hotspot/code/nmethods.h"
#include "hotspot/code/oop_maps.h"
#include "hotspot/objects/object_heap.h"
#include "hotspot/vm/vm.h"

namespace jdump::hotspot {

/// A physical frame of generated code.
struct Frame {
  /// A stub that this frame called, which may have saved its registers.
  struct Callee {
    const CodeBlob* blob = nullptr;
    Address pc = 0;
    Address sp = 0;
  };

  Address pc = 0;
  /// The stack pointer as the frame's own code sees it.
  Address sp = 0;
  Address fp = 0;
  /// Just above the callee's return address. It is below sp if the callee is interpreted.
  Address extendedSp = sp;
  /// The thread was running here, so the frame is not at a call.
  bool running = false;
  /// The register of a running interpreter, which is newer than the frame's slot.
  std::optional<Address> bytecodePointer = {};
  Callee callee = {};
  /// Set if the frame is frozen in the heap.
  std::optional<InChunk> chunk = {};

  RootPlace placeIn(Address thread) const {
    return chunk ? RootPlace(*chunk) : InThread{thread, extendedSp};
  }
};

/// All that it takes to make sense of a frame.
struct FrameContext : backend::NonCopyable {
  FrameContext(const Vm& machine, const ObjectHeap& objects) : vm(machine), heap(objects) {}

  /// The caller of a frame that has saved its return address just below `callerSp`.
  Frame callerAt(Address callerSp) const {
    const Address fp = spi::plusWords(callerSp, -vm.slots.callerSp);
    return {.pc = vm.process.withoutSignature(slot(fp, vm.slots.returnAddress)),
            .sp = callerSp,
            .fp = slot(fp, vm.slots.link)};
  }

  bool isReturnBarrier(Address pc) const {
    const CodeBlob* blob = code.find(pc);
    return blob != nullptr && blob->kind == CodeBlob::Kind::Stub &&
           vm.cpu.returnBarrierEntryOffset(vm.memory, pc);
  }

  Address slot(Address fp, std::int64_t index) const {
    return vm.memory.word(spi::plusWords(fp, index));
  }

  const Vm& vm;
  const ObjectHeap& heap;
  const Methods methods{vm, heap.classes()};
  const CodeCache code{vm};
  const Nmethods nmethods{vm, methods};
  const OopMaps oopMaps{vm};
  const MethodScopeReader scopes{vm, heap.classes().symbols()};
  const Address lockRecordSize = vm.tables.size("BasicObjectLock");
  const Member lockRecordObject = vm.tables.member("BasicObjectLock::_obj");
};

}  // namespace jdump::hotspot
