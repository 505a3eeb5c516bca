#pragma once

#include <algorithm>
#include <optional>
#include <string_view>

#include "jdump/health.h"
#include "jdump/memory.h"
#include "util/unreachable.h"

namespace jdump::analysis {

inline bool isNearlyFull(const std::optional<HeapUse>& use) {
  constexpr double kNearlyFull = 0.9;
  return use && use->maxBytes != 0 &&
         static_cast<double>(use->usedBytes) >= kNearlyFull * static_cast<double>(use->maxBytes);
}

/// What counts against its limit for good.
inline std::uint64_t firmBytesOf(const ProcessSize& size) {
  return size.residentBytes - std::min(size.residentBytes, size.reclaimableBytes);
}

inline bool isNearLimit(const std::optional<ProcessSize>& size) {
  return size && size->limit && isNearlyFull(HeapUse{firmBytesOf(*size), size->limit->bytes});
}

/// Whether the process has most of a limit that was set for it, and its heap may have most of that.
inline bool mayOutgrowLimit(const ProcessSize& size, std::uint64_t heapLimit) {
  return size.limit && size.limit->source != MemoryLimit::Source::Machine &&
         firmBytesOf(size) >= size.limit->bytes / 10 * 7 && heapLimit >= size.limit->bytes / 10 * 7;
}

/// As in JSON and in signatures.
inline std::string_view areaName(MemoryArea::Kind kind) {
  switch (kind) {
    case MemoryArea::Kind::JavaHeap: return "java_heap";
    case MemoryArea::Kind::Metaspace: return "metaspace";
    case MemoryArea::Kind::Code: return "code";
    case MemoryArea::Kind::Stacks: return "stacks";
    case MemoryArea::Kind::Direct: return "direct";
    case MemoryArea::Kind::Mapped: return "mapped";
    case MemoryArea::Kind::Malloc: return "malloc";
    case MemoryArea::Kind::Files: return "files";
    case MemoryArea::Kind::Other: return "other";
  }
  util::unreachable();
}

inline std::string_view areaNoun(MemoryArea::Kind kind) {
  switch (kind) {
    case MemoryArea::Kind::JavaHeap: return "the Java heap";
    case MemoryArea::Kind::Metaspace: return "Metaspace";
    case MemoryArea::Kind::Code: return "compiled code";
    case MemoryArea::Kind::Stacks: return "thread stacks";
    case MemoryArea::Kind::Direct: return "direct buffers";
    case MemoryArea::Kind::Mapped: return "mapped buffers";
    case MemoryArea::Kind::Malloc: return "malloc";
    case MemoryArea::Kind::Files: return "libraries and files";
    case MemoryArea::Kind::Other: return "the rest";
  }
  util::unreachable();
}

}  // namespace jdump::analysis
