#pragma once

#include "hotspot/threads/thread_context.h"
#include "spi/heap_layout.h"

namespace jdump::hotspot {

class HeapLayout final : public spi::HeapLayout {
 public:
  explicit HeapLayout(const ThreadContext& context) : context_(context) {}

  void requireTraceable() const override;
  spi::ObjectFormat format() const override { return heap_.format(); }
  spi::AddressRange addresses() const override;
  spi::ObjectShape shapeOf(Address object) const override;
  std::uint64_t sizeOf(Address object) const override {
    return heap_.sizeOf(object, heap_.classOf(object));
  }
  std::vector<spi::AddressRange> elementsOf(Address array) const override {
    return heap_.arrayShape(array).ranges();
  }
  Address heal(Address reference) const override { return heap_.barriers().heal(reference); }

  std::vector<spi::Stretch> stretches() const override;
  std::optional<Problem> whyWalkMayRepeat() const override;

  std::vector<const spi::Class*> loadedClasses(spi::Gaps& gaps) const override;
  void addGlobalRoots(spi::RootList& out) const override;
  std::vector<Address> constantsOf(const spi::Class& type) const override;
  std::vector<Address> referencesInFrames(Address continuation) const override;

 private:
  const ThreadContext& context_;
  const Vm& vm_ = context_.vm;
  const ObjectHeap& heap_ = context_.heap;
};

}  // namespace jdump::hotspot
