#pragma once

#include "heap/holders.h"
#include "runtime/native/block_owners.h"
#include "spi/jvm.h"

namespace jdump::runtime {

/// Joins the blocks of malloc() to the Java objects and the libraries that lead to them.
class NativeOwners {
 public:
  /// `otherMemory` is all that could have a pointer, outside the Java heap and malloc()'s own.
  NativeOwners(const spi::Process& process, const MallocChunks& chunks,
               const ResidentPages& resident, std::span<const spi::AddressRange> otherMemory,
               const spi::VmMemory& ofVm, const heap::HeapTrace& trace);

  /// What each Java object has, for heap::findHolders().
  std::span<heap::NativeWeight> weights() { return weights_; }
  /// Call it once that has said which of them are live. The largest are first.
  std::vector<NativeBlocks> groups() const;

 private:
  using OwnerId = BlockOwners::OwnerId;

  void claimForJava();
  void claimForModules(bool ofVm);
  std::vector<NativeBlocks> leakedGroups() const;
  /// For each leaked block that garbage points at, the name of that field.
  std::map<ChunkId, std::string> formerOwners() const;

  const spi::Process& process_;
  const MallocChunks& chunks_;
  const heap::HeapTrace& trace_;
  BlockOwners owners_;
  std::vector<spi::Mapping> mappings_ = process_.mappings();
  /// The owners are the direct buffers, the VM, each module, and then these.
  std::vector<heap::NativeWeight> weights_;
};

}  // namespace jdump::runtime
