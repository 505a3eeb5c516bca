#include "runtime/heap/direct_memory.h"

#include <algorithm>

#include "javalib/jdk/direct_blocks.h"
#include "javalib/jdk/heap_roles.h"
#include "runtime/heap/heap_walk.h"

namespace jdump::runtime {
namespace {

/// The bytes in use, their limit and, if they are over half of it, the size of the largest buffer.
std::vector<std::uint64_t> countDirectMemory(const spi::Jvm& jvm) {
  jvm.heapLayout().requireTraceable();
  const auto memory = javalib::directMemoryOf(jvm.heap());
  if (!memory) return {};
  std::uint64_t largest = 0;
  if (memory->use.usedBytes > memory->use.maxBytes / 2) {
    jvm.heap().gaps().readDetail("the sizes of the direct buffers", [&] {
      for (const spi::AddressRange& block : javalib::directBlocksOf(jvm.heap())) {
        largest = std::max(largest, block.size());
      }
    });
  }
  return {memory->use.usedBytes, memory->use.maxBytes, largest};
}

// The JDK throws these errors itself, so no VM counts them. Each lies in the heap until a
// collection.
std::vector<Address> findRefusals(const HeapSource& source) {
  source.process.requireWhole("the heap");
  std::vector<Address> errors = walkHeap(source, javalib::isOutOfMemoryError).picked;
  std::erase_if(errors, [&](Address error) {
    // What garbage refers to may be gone.
    return spi::probe([&] {
             return javalib::isForDirectMemory({source.jvm.heap(), error});
           }) != true;
  });
  return errors;
}

}  // namespace

void addDirectMemory(const HeapSource& source, Health& health) {
  spi::Gaps& gaps = source.process.gapLog();
  // Finding the JDK's class for it reads all classes, which a slim core need not keep.
  const auto counts = gaps.readDetail("the use of direct memory", [&] {
    return source.process.search(spi::kDirectMemorySearch,
                                 [&] { return countDirectMemory(source.jvm); });
  });
  if (!counts || counts->size() < 2) return;
  const HeapUse& use = health.directMemory.emplace(HeapUse{counts->at(0), counts->at(1)});
  // Earlier releases' slim cores have only two numbers.
  health.isDirectMemoryTight = counts->size() > 2 && use.usedBytes + counts->at(2) > use.maxBytes;
  if (!health.isDirectMemoryTight) return;
  gaps.readDetail("the OutOfMemoryErrors for direct memory", [&] {
    health.directErrors =
        source.process.search("the errors for direct memory", [&] { return findRefusals(source); })
            .size();
  });
}

}  // namespace jdump::runtime
