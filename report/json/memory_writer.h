#pragma once

#include "report/json/model_writer.h"
#include "util/unreachable.h"

namespace jdump::report {

/// Adds who holds the memory, which a report and the memory command both have.
template <typename Format>
class MemoryWriter : public ModelWriter<Format> {
 public:
  using ModelWriter<Format>::ModelWriter;

 protected:
  using ModelWriter<Format>::key;
  using ModelWriter<Format>::members;

  /// A holder, with the key under which its amount goes.
  struct HolderOf {
    const Holder* holder;
    std::string_view amountKey;
  };

  void members(const MemoryUse& use) {
    const auto holders = [&](std::string_view name, const std::vector<Holder>& all,
                             std::string_view amountKey) {
      std::vector<HolderOf> list;
      list.reserve(all.size());
      for (const Holder& holder : all) {
        list.push_back({&holder, amountKey});
      }
      key(name, list);
    };
    key("reachable", use.reachable);
    holders("holders", use.holders, "");
    holders("direct_holders", use.directHolders, "buffer_bytes");
    holders("mapped_holders", use.mappedHolders, "buffer_bytes");
    holders("class_holders", use.classHolders, "classes");
    key("loaders", use.loaders);
    key("areas", use.areas);
    key("tracked", use.tracked);
    key("problems", use.problems);
  }

  void members(const ReachableHeap& heap) {
    key("objects", heap.objects);
    key("live_bytes", heap.liveBytes);
    key("finalization_bytes", heap.finalizationBytes);
    key("soft_bytes", heap.softBytes);
    key("weak_bytes", heap.weakBytes);
    key("direct_bytes", heap.directBytes);
    key("mapped_bytes", heap.mappedBytes);
    key("classes", heap.classes);
    key("complete", heap.isWhole);
  }

  void members(const HolderOf& listed) {
    const Holder& holder = *listed.holder;
    key("name", holder.name);
    key("class", holder.path.back().className);
    key("kind", kindName(holder.kind));
    key("count", holder.count);
    key("address", Hex{holder.address});
    key("retained_bytes", holder.retainedBytes);
    key("path", holder.path);
    key("other_paths", holder.otherPaths);
    if (!listed.amountKey.empty()) return key(listed.amountKey, holder.amount);
    key("holds", holder.held);
    key("made_of", holder.madeOf);
    key("sampled", holder.isSampled);
  }

  void members(const PathStep& step) {
    key("via", nameOf(step.via));
    key("declared_in", unlessEmpty(step.owner));
    key("name", unlessEmpty(step.name));
    key("method", unlessEmpty(step.method));
    key("thread", step.thread);
    key("threads", step.threads > 1 ? std::optional(step.threads) : std::nullopt);
    key("thread_names", unlessEmpty(step.threadNames));
    key("class", step.className);
    key("represents", unlessEmpty(step.represented));
    key("count", step.count);
    key("entries", step.entries);
  }

  void members(const HeldObjects& objects) {
    key("step", objects.step);
    key("retained_bytes", objects.retainedBytes);
    key("holds", objects.held);
  }

  void members(const ClassShare& share) {
    key("class", share.className);
    key("instances", share.instances);
    key("bytes", share.bytes);
  }

  void members(const LoaderGroup& group) {
    key("class", unlessEmpty(group.className));
    key("loaders", group.loaders);
    key("classes", group.classes);
  }

  void members(const MemoryArea& area) {
    key("kind", nameOf(area.kind));
    key("used_bytes", area.usedBytes);
    key("limit_bytes", area.limitBytes);
    key("estimate", area.isEstimate);
    key("count", area.count);
  }

  void members(const TrackedMemory& tracked) {
    key("category", tracked.category);
    key("bytes", tracked.bytes);
  }

 private:
  static std::string_view kindName(Holder::Kind kind) {
    switch (kind) {
      case Holder::Kind::Object: return "object";
      case Holder::Kind::Alike: return "alike";
      case Holder::Kind::Shared: return "shared";
      case Holder::Kind::Scattered: return "scattered";
    }
    util::unreachable();
  }

  static std::optional<std::string_view> unlessEmpty(std::string_view text) {
    return text.empty() ? std::nullopt : std::optional(text);
  }
};

}  // namespace jdump::report
