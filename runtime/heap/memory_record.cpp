#include "runtime/heap/memory_record.h"

#include "spi/memory.h"

namespace jdump::runtime {
namespace {

/// Version 1 has no kinds of holder, no other paths and no groups of threads.
constexpr std::uint64_t kRecordVersion = 2;

/// In version 1, a group's number is on the path of its largest member, wherever the others are.
void upgrade(Holder& holder) {
  PathStep& last = holder.path.back();
  holder.count = std::exchange(last.count, 1);
  if (holder.count == 1) return;
  holder.kind = Holder::Kind::Scattered;
  last.entries.reset();
}

/// Goes through the parts of a value in a fixed order, to write them or to read them.
template <typename Direction>
class RecordVisitor {
 public:
  void visit(MemoryUse& use) {
    all(use.reachable, use.holders, use.directHolders, use.mappedHolders, use.classHolders,
        use.loaders, use.areas, use.tracked, use.problems);
  }

  std::uint64_t version = kRecordVersion;

 private:
  void all(auto&... parts) { (visit(parts), ...); }

  void visit(ReachableHeap& heap) {
    all(heap.objects, heap.liveBytes, heap.finalizationBytes, heap.softBytes, heap.weakBytes,
        heap.directBytes, heap.mappedBytes, heap.classes, heap.isWhole);
  }
  void visit(Holder& holder) {
    all(holder.name, holder.stableName, holder.address, holder.retainedBytes, holder.amount,
        holder.path, holder.held, holder.madeOf, holder.isSampled);
    if (holder.path.empty()) spi::corrupt("a holder of memory has no path");
    if (version == 1) return upgrade(holder);
    visitUpTo(holder.kind, Holder::Kind::Scattered);
    all(holder.count, holder.otherPaths);
  }
  void visit(PathStep& step) {
    visitUpTo(step.via, PathStep::Via::Internal);
    all(step.owner, step.name, step.method, step.thread, step.className, step.represented,
        step.count, step.entries);
    if (version > 1) all(step.threads, step.threadNames);
  }
  void visit(HeldObjects& objects) {
    constexpr std::size_t kDeepest = 100;
    if (++depth_ > kDeepest) spi::corrupt("the record of what a holder keeps is too deep");
    all(objects.step, objects.retainedBytes, objects.held);
    --depth_;
  }
  void visit(ClassShare& share) { all(share.className, share.instances, share.bytes); }
  void visit(LoaderGroup& group) { all(group.className, group.loaders, group.classes); }
  void visit(TrackedMemory& tracked) { all(tracked.category, tracked.bytes); }
  void visit(MemoryArea& area) {
    visitUpTo(area.kind, MemoryArea::Kind::Other);
    all(area.usedBytes, area.limitBytes, area.isEstimate, area.count);
  }
  void visit(Problem& problem) {
    visitUpTo(problem.kind, ProblemKind::Limit);
    all(problem.message, problem.hint);
  }

  void visit(std::uint64_t& number) { direction().number(number); }
  void visit(bool& flag) { visitUpTo(flag, true); }
  template <typename Small>
  void visitUpTo(Small& value, Small last) {
    auto number = static_cast<std::uint64_t>(value);
    visit(number);
    if (number > static_cast<std::uint64_t>(last)) spi::corrupt("the record of memory is damaged");
    value = static_cast<Small>(number);
  }

  /// Eight bytes to a number, the first the lowest.
  void visit(std::string& text) {
    text.resize(direction().length(text.size(), sizeof(std::uint64_t)));
    for (std::size_t at = 0; at < text.size(); at += sizeof(std::uint64_t)) {
      const std::span piece =
          std::span(text).subspan(at, std::min(sizeof(std::uint64_t), text.size() - at));
      std::uint64_t number = spi::littleEndian(std::as_bytes(piece));
      visit(number);
      for (char& byte : piece) {
        byte = static_cast<char>(std::exchange(number, number >> 8));
      }
    }
  }
  template <typename T>
  void visit(std::optional<T>& value) {
    bool isThere = value.has_value();
    visit(isThere);
    if (isThere) visit(value ? *value : value.emplace());
  }
  template <typename T>
  void visit(std::vector<T>& list) {
    const std::size_t length = direction().length(list.size(), 1);
    for (std::size_t i = 0; i < length; ++i) {
      visit(i < list.size() ? list[i] : list.emplace_back());
    }
  }

  Direction& direction() { return static_cast<Direction&>(*this); }

  std::size_t depth_ = 0;
};

struct RecordWriter : RecordVisitor<RecordWriter> {
  void number(std::uint64_t& value) { numbers.push_back(value); }
  std::size_t length(std::size_t items, std::size_t /*itemsPerNumber*/) {
    return numbers.emplace_back(items);
  }

  std::vector<std::uint64_t> numbers{kRecordVersion};
};

struct RecordReader : RecordVisitor<RecordReader> {
  void number(std::uint64_t& value) {
    if (left.empty()) spi::corrupt("the record of memory is cut short");
    value = left.front();
    left = left.subspan(1);
  }
  std::size_t length(std::uint64_t items, std::size_t itemsPerNumber) {
    number(items);
    if (items > left.size() * itemsPerNumber) spi::corrupt("the record of memory is cut short");
    return items;
  }

  std::span<const std::uint64_t> left;
};

}  // namespace

std::vector<std::uint64_t> encodeMemoryUse(MemoryUse use) {
  RecordWriter writer;
  writer.visit(use);
  return std::move(writer.numbers);
}

MemoryUse decodeMemoryUse(std::span<const std::uint64_t> numbers) {
  if (numbers.empty() || numbers.front() == 0 || numbers.front() > kRecordVersion)
    spi::unavailable("the record of memory was made by a later release of jdump");
  RecordReader reader;
  reader.version = numbers.front();
  reader.left = numbers.subspan(1);
  MemoryUse use;
  reader.visit(use);
  return use;
}

}  // namespace jdump::runtime
