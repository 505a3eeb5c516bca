#pragma once

#include <functional>

#include "heap/heap_trace.h"

// The numbers in Java objects that may be addresses of native memory.
namespace jdump::heap {

using AddressFilter = std::function<bool(Address)>;

struct NativePointer {
  Address target = 0;
  /// The object with which that memory is freed. For a pointer in a cleaner, it is the object that
  /// the cleaner watches.
  Address owner = 0;
};

/// Those in the `long` fields, static ones too, and the long[] of all that is marked. The fields in
/// which a VM keeps its own structures are left out.
std::vector<NativePointer> findNativePointers(const HeapTrace& trace,
                                              const AddressFilter& isWanted);

/// Calls `visit` with each such number in a field of any object, garbage too, and with the field's
/// name, as "shop.Codec.handle". Throws if the collector leaves gaps between objects.
void forEachPointerInGarbage(const HeapSource& source, const AddressFilter& isWanted,
                             const std::function<void(Address, const std::string&)>& visit);

/// See NativeBlocks::usedIn. Empty if there is none. Throws as forEachPointerInGarbage() does.
std::string commonestFieldFor(const HeapSource& source, std::string className);

}  // namespace jdump::heap
