#include "heap/buffer_pools.h"

#include "javalib/libraries/netty_buffers.h"

namespace jdump::heap {

std::optional<BufferPools> findBufferPools(const HeapTrace& trace, const spi::VmThreads& vm) {
  std::vector<bool> isWanted;
  for (const ShapeTally& tally : trace.marked().tallies) {
    isWanted.push_back(tally.shape != nullptr && tally.shape->packageId != 0 &&
                       javalib::isPartOfBufferPool(*tally.shape->type));
  }
  if (std::ranges::count(isWanted, true) == 0) return std::nullopt;
  std::vector<Address> objects;
  trace.forEachObject([&](const GraphObject& object) {
    if (object.shape->id < isWanted.size() && isWanted[object.shape->id])
      objects.push_back(object.address);
    return true;
  });
  std::vector<const spi::Class*> classes;
  for (const LoadedClass& each : trace.graph().classes().all()) {
    classes.push_back(each.type);
  }
  return javalib::readBufferPools(trace.graph().heap(), vm, objects, classes);
}

}  // namespace jdump::heap
