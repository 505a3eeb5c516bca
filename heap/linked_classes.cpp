#include "heap/linked_classes.h"

#include "javalib/linked_nodes.h"

namespace jdump::heap {
namespace {

using OwnerAndChild = std::pair<const Shape*, const Shape*>;

/// Adds the classes of the same structure that lead to the nodes, or follow them.
void addRelatedNodes(std::span<const OwnerAndChild> links, std::set<const Shape*>& nodes) {
  for (std::size_t known = 0; std::exchange(known, nodes.size()) != nodes.size();) {
    for (const auto& [owner, child] : links) {
      const bool isLike = javalib::isOfSameKind(*owner->type, *child->type) ||
                          javalib::isOfSameKind(*child->type, *owner->type);
      if (nodes.contains(child) && ((isLike && javalib::sizeFieldOf(*owner->type) == nullptr) ||
                                    javalib::areNestedTogether(*owner->type, *child->type)))
        nodes.insert(owner);
      if (nodes.contains(owner) && isLike && !javalib::hasPayload(*child->type) &&
          !child->slots.empty())
        nodes.insert(child);
    }
  }
}

}  // namespace

std::set<const Shape*> LinkedClasses::findNodes() const {
  std::vector<OwnerAndChild> links;
  std::set<const Shape*> nodes;
  for (const auto& [owner, field, child] : links_) {
    if (!javalib::couldBeNode(*owner->type) || !javalib::couldBeNode(*child->type)) continue;
    links.emplace_back(owner, child);
    const bool isRecursive =
        javalib::isOfSameKind(*owner->type, *child->type) && javalib::hasPayload(*child->type);
    // A map within a map is no node of it.
    const bool isCollection = owner != child && javalib::sizeFieldOf(*child->type) != nullptr;
    if (isRecursive && !isCollection) nodes.insert(child);
  }
  // A table of entries may lead to all of them before any does to the next in its bucket.
  for (const auto& [owner, field, child] : links_) {
    if (!javalib::couldBeNode(*child->type) || !javalib::hasPayload(*child->type)) continue;
    for (auto like = links_.lower_bound({owner, field, nullptr});
         like != links_.end() && std::get<0>(*like) == owner && std::get<1>(*like) == field;
         ++like) {
      const Shape* other = std::get<2>(*like);
      if (javalib::couldBeNode(*other->type) && javalib::declaresLinkTo(*other->type, *child->type))
        nodes.insert({child, other});
    }
  }
  addRelatedNodes(links, nodes);
  return nodes;
}

void LinkedClasses::assignRoles(ObjectGraph& graph) const {
  using javalib::FieldUse;
  const std::set<const Shape*> nodes = findNodes();
  for (const Shape* node : nodes) {
    graph.setRole(*node, javalib::HeapRole::LinkedNode);
    for (const Shape::Slot& slot : node->slots) {
      graph.setUse(slot.label, FieldUse::LinkedContent);
    }
  }
  for (const auto& [owner, field, child] : links_) {
    if (nodes.contains(owner) || !nodes.contains(child)) continue;
    if (!javalib::isContainer(*owner->type, graph.label(field).name)) continue;
    graph.setRole(*owner, javalib::HeapRole::LinkedCollection);
    graph.setUse(field, FieldUse::Structure);
  }
}

}  // namespace jdump::heap
