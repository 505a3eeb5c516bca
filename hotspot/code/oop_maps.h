#pragma once

#include <optional>
#include <vector>

#include "hotspot/code/code_cache.h"
#include "hotspot/vm/vm.h"

namespace jdump::hotspot {

/// A register, or a place in a frame.
struct VmLocation {
  bool inRegister = false;
  /// The VM's number for the register, or bytes from the frame's stack pointer.
  std::uint32_t index = 0;
};

struct OopMapEntry {
  enum class Kind { Reference, NarrowReference, SavedRegister, Other };

  Kind kind = Kind::Other;
  VmLocation location;
  std::uint32_t savedRegister = 0;
};

/// Where compiled code keeps references, and stubs keep their caller's registers, at a call.
class OopMaps {
 public:
  explicit OopMaps(const Vm& vm) : vm_(vm) {}

  bool existsAt(const CodeBlob& blob, Address pc) const { return find(blob, pc).has_value(); }
  /// Empty if there is no map for the pc.
  std::vector<OopMapEntry> at(const CodeBlob& blob, Address pc) const;

 private:
  struct Encoded {
    Address data = 0;
    std::uint64_t count = 0;
  };

  std::optional<Encoded> find(const CodeBlob& blob, Address pc) const;
  std::optional<Encoded> findImmutable(Address set, std::uint64_t pcOffset) const;
  std::optional<Encoded> findMutable(Address set, std::uint64_t pcOffset) const;

  const Vm& vm_;
  Member set_ = vm_.tables.member("CodeBlob::_oop_maps");
  bool areImmutable_ = vm_.tables.has("ImmutableOopMapSet::_count");
  std::uint64_t firstStackSlot_ = vm_.tables.member("VMRegImpl::stack0").read();
  std::uint64_t typeMask_ = vm_.tables.constant("OopMapValue::type_mask_in_place");
  std::uint64_t locationShift_ = vm_.tables.constant("OopMapValue::register_shift") % 32;
  std::uint64_t reference_ = vm_.tables.constant("OopMapValue::oop_value");
  std::uint64_t narrow_ = vm_.tables.constant("OopMapValue::narrowoop_value");
  std::uint64_t saved_ = vm_.tables.constant("OopMapValue::callee_saved_value");
  std::uint64_t derived_ = vm_.tables.constant("OopMapValue::derived_oop_value");
};

}  // namespace jdump::hotspot
