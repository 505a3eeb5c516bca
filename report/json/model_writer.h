#pragma once

#include <functional>

#include "analysis/memory/heap_use.h"
#include "analysis/threads/native_frames.h"
#include "analysis/verdict.h"
#include "report/json/enum_names.h"
#include "report/json/json_writer.h"

namespace jdump::report {

template <typename T>
std::optional<T> valueIfKnown(const Result<T>& result) {
  return result ? std::optional<T>(*result) : std::nullopt;
}

/// Applies `get` to the value, if there is one.
template <typename T>
auto mapOptional(const std::optional<T>& whole, const auto& get) {
  using Part = std::remove_cvref_t<std::invoke_result_t<decltype(get), const T&>>;
  return whole ? std::optional<Part>(std::invoke(get, *whole)) : std::nullopt;
}

inline std::optional<Hex> hex(std::optional<Address> address) {
  return mapOptional(address, [](Address value) { return Hex{value}; });
}

inline std::optional<std::string_view> unlessEmpty(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

/// Adds the parts of the model that several documents have.
template <typename Format>
class ModelWriter : public JsonWriter<Format> {
 public:
  using JsonWriter<Format>::JsonWriter;

 protected:
  using JsonWriter<Format>::key;
  using JsonWriter<Format>::value;

  void value(JavaThread thread) { value(thread.id()); }
  void value(JavaClass type) { value(type.name()); }

  void writeVerdict(const analysis::Verdict& verdict, const std::string& headline) {
    this->object("verdict", [&] {
      key("kind", verdict.name());
      key("headline", headline);
    });
  }

  void members(const JavaObject& object) {
    key("address", Hex{object.address()});
    key("class", object.javaClass());
    key("represents", object.representedClass());
  }

  void members(const JavaLocation& location) {
    key("class", location.method.declaringClass());
    key("method", location.method.name());
    key("descriptor", unlessEmpty(location.method.descriptor()));
    key("file", location.method.sourceFile());
    key("line", location.line);
    key("bci", location.bci);
  }

  void members(const NativeFrame& frame) {
    key("kind", nameOf(frame.kind));
    key("symbol", frame.location.function);
    key("module", analysis::moduleName(frame));
    key("offset", hex(frame.offset));
    key("file", frame.location.file);
    key("line", frame.location.line);
    key("inlined", frame.location.isInlined);
    key("pc", hex(frame.pc));
    key("trust", nameOf(frame.trust));
    key("caller_unknown", frame.callerUnknown);
  }

  void members(const Problem& problem) {
    key("kind", nameOf(problem.kind));
    key("message", problem.message);
    key("hint", unlessEmpty(problem.hint));
  }

  void members(const MemoryUse& use) {
    const auto holders = [&](std::string_view name, const std::vector<Holder>& all,
                             std::string_view amountKey) {
      this->objects(name, all, [&](const Holder& holder) { writeHolder(holder, amountKey); });
    };
    key("reachable", use.reachable);
    holders("holders", use.holders, "");
    holders("direct_holders", use.directHolders, "buffer_bytes");
    holders("mapped_holders", use.mappedHolders, "buffer_bytes");
    holders("class_holders", use.classHolders, "classes");
    holders("native_holders", use.nativeHolders, "native_bytes");
    key("loaders", use.loaders);
    key("process", use.process);
    key("malloc", use.allocator);
    key("buffer_pools", use.bufferPools);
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

  /// `amountKey` is empty for a holder of the heap, whose amount is its retained size.
  void writeHolder(const Holder& holder, std::string_view amountKey) {
    key("name", holder.name);
    key("class", holder.path.back().className);
    key("kind", nameOf(holder.kind));
    key("count", holder.count);
    key("address", Hex{holder.address});
    key("retained_bytes", holder.retainedBytes);
    key("path", holder.path);
    key("other_paths", holder.otherPaths);
    if (holder.nativeOwners) key("native_owners", holder.nativeOwners);
    if (!amountKey.empty()) return key(amountKey, holder.amount);
    key("holds", holder.held);
    key("made_of", holder.madeOf);
    key("sampled", holder.isSampled);
    key("keys", holder.keys);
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

  void members(const HeldObjects& held) {
    key("step", held.step);
    key("retained_bytes", held.retainedBytes);
    key("holds", held.held);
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
    key("kind", analysis::areaName(area.kind));
    key("used_bytes", area.usedBytes);
    key("limit_bytes", area.limitBytes);
    key("estimate", area.isEstimate);
    key("count", area.count);
    key("resident_bytes", area.residentBytes);
  }

  void members(const ProcessSize& size) {
    key("resident_bytes", size.residentBytes);
    key("estimate", size.isEstimate);
    key("limit_bytes", size.limit ? std::optional(size.limit->bytes) : std::nullopt);
    key("limit_source", size.limit ? std::optional(nameOf(size.limit->source)) : std::nullopt);
    key("threads", size.threads);
    key("files", size.files);
  }

  void members(const Quota& quota) {
    key("used", quota.used);
    key("limit", quota.limit);
  }

  void members(const Allocator& allocator) {
    key("name", allocator.name);
    key("used_bytes", allocator.usedBytes);
    key("free_resident_bytes", allocator.freeResidentBytes);
    key("trimmable_bytes", allocator.trimmableBytes);
    key("sizes", allocator.sizes);
    key("owners", allocator.owners);
    key("libraries", allocator.libraries);
  }

  void members(const BlockSizes& sizes) {
    key("up_to", sizes.upTo);
    key("count", sizes.count);
    key("bytes", sizes.bytes);
  }

  void members(const NativeBlocks& blocks) {
    key("kind", nameOf(blocks.kind));
    key("owner", unlessEmpty(blocks.owner));
    key("objects", blocks.owners);
    key("count", blocks.count);
    key("bytes", blocks.bytes);
    key("smallest", blocks.smallest);
    key("largest", blocks.largest);
    key("type", unlessEmpty(blocks.type));
    key("points_into", unlessEmpty(blocks.pointsInto));
    key("text", blocks.isText);
    key("used_in", unlessEmpty(blocks.usedIn));
  }

  void members(const BufferPools& pools) {
    key("pooled_bytes", pools.pooledBytes);
    key("handed_out_bytes", pools.handedOutBytes);
    key("reachable_bytes", pools.reachableBytes);
    key("last_seen_at", pools.lastSeenAt);
    key("handlers", pools.handlers);
  }

  void members(const KeyPattern& keys) {
    key("class", keys.className);
    if (keys.example == 0) return;
    key("shortest", keys.shortest);
    key("longest", keys.longest);
    key("form", nameOf(keys.form));
    key("prefix_length", keys.prefixLength);
    key("prefix", keys.prefix);
  }

  void members(const TrackedMemory& tracked) {
    key("category", tracked.category);
    key("bytes", tracked.bytes);
  }
};

}  // namespace jdump::report
