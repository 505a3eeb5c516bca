#pragma once

#include "runtime/heap/graph_reader.h"

namespace jdump::runtime {

/// The model's heap for any VM. Here each Failure becomes a Result.
class CoreHeap final : public backend::Heap {
 public:
  /// Throws if the heap cannot be traced.
  explicit CoreHeap(const HeapSource& source) : graph_(source.graph()) {}

  Result<std::vector<ClassDefinition>> classes() const override;
  Result<HeapRoots> roots() const override;
  Result<std::vector<JavaReference>> referencesOf(Address object) const override;
  Result<JavaValue> valueOf(Address object, const FieldDefinition& field) const override;
  Result<std::uint32_t> lengthOf(Address array) const override;
  Result<JavaValue> elementOf(Address array, std::uint32_t index) const override;
  Result<std::vector<Problem>> forEachObject(
      const std::function<bool(const JavaObject&, std::uint64_t)>& visit) const override;
  Result<Instances> instances(const std::function<bool(JavaClass)>& isWanted,
                              std::size_t most) const override;
  Result<std::vector<Problem>> writeHprof(std::ostream& out) const override;

 private:
  /// Throws if no object lies there.
  GraphObject open(Address object) const;
  JavaValue valueAt(Address slot, char type, bool isStatic) const;

  ObjectGraph& graph_;
  mutable GraphReader reader_{graph_};
  const spi::Heap& heap_ = graph_.heap();
};

}  // namespace jdump::runtime
