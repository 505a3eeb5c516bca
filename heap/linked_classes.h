#pragma once

#include <array>
#include <set>
#include <tuple>

#include "heap/object_graph.h"

namespace jdump::heap {

/// Finds the libraries' trees and lists by how their objects refer to one another, so that they can
/// read as the JDK's collections do. A node is of a class that carries any object, and that leads
/// to more of its kind.
class LinkedClasses {
 public:
  /// The owner's field leads to the child, directly or through an array. Both are of one package.
  [[gnu::always_inline]] void add(const Shape& owner, LabelId field, const Shape& child) {
    const Link link{&owner, field, &child};
    Link& recent = recent_[(field * 31 + child.id) % recent_.size()];
    if (recent != link) links_.insert(recent = link);
  }

  /// Gives the nodes, their fields and their containers the roles of a collection's.
  void assignRoles(ObjectGraph& graph) const;

 private:
  using Link = std::tuple<const Shape*, LabelId, const Shape*>;

  std::set<const Shape*> findNodes() const;

  std::array<Link, 512> recent_{};
  std::set<Link> links_;
};

}  // namespace jdump::heap
