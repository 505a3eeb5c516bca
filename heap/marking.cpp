#include "heap/marking.h"

#include <array>
#include <condition_variable>
#include <numeric>

#include "util/parallel.h"

namespace jdump::heap {
namespace {

/// An object, from one of its edges on.
struct Task {
  Address object = 0;
  std::uint32_t firstEdge = 0;
};

struct Target {
  Address object = 0;
  /// As in HeapBytes::Place.
  std::uint64_t index = 0;
};

/// It is as long as the processor takes to fetch from memory.
template <typename Item>
class ShortQueue {
 public:
  bool isEmpty() const { return first_ == end_; }
  bool isFull() const { return end_ - first_ == items_.size(); }
  void push(const Item& item) { items_[end_++ % items_.size()] = item; }
  Item pop() { return items_[first_++ % items_.size()]; }

 private:
  std::array<Item, 16> items_{};
  std::size_t first_ = 0;
  std::size_t end_ = 0;
};

/// Passes tasks from the threads that have many to those that have none.
class TaskExchange {
 public:
  explicit TaskExchange(std::vector<Task> first) : spare_(std::move(first)) {}

  bool isWanted() const { return isWanted_.load(std::memory_order_relaxed); }

  /// Gives away the older half, which leads to the most.
  void give(std::vector<Task>& tasks) {
    const auto half = tasks.begin() + std::ssize(tasks) / 2;
    const std::lock_guard lock(mutex_);
    spare_.insert(spare_.end(), tasks.begin(), half);
    tasks.erase(tasks.begin(), half);
    isWanted_ = false;
    changed_.notify_one();
  }

  /// Waits for tasks, and returns false once there will be no more. Call finish() after each true.
  bool take(std::vector<Task>& tasks) {
    std::unique_lock lock(mutex_);
    while (spare_.empty() && busy_ != 0) {
      isWanted_ = true;
      changed_.wait(lock);
    }
    tasks = std::exchange(spare_, {});
    if (!tasks.empty()) ++busy_;
    return !tasks.empty();
  }

  void finish() {
    const std::lock_guard lock(mutex_);
    --busy_;
    changed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Task> spare_;
  std::size_t busy_ = 0;
  std::atomic<bool> isWanted_ = false;
};

class Marker {
 public:
  Marker(ObjectGraph& graph, const TraceMarks& marks, ReferenceStrength followed,
         TraceProgress& progress)
      : bytes_(graph.bytes()),
        marks_(marks),
        followed_(followed),
        progress_(progress),
        reader_(graph) {}

  MarkResult run(TaskExchange& exchange) {
    while (exchange.take(tasks_)) {
      try {
        drain(exchange);
      } catch (...) {
        exchange.finish();
        throw;
      }
      exchange.finish();
    }
    marked_.unreadable = reader_.takeUnreadable();
    return std::move(marked_);
  }

 private:
  // An edge waits in a short queue while the processor fetches its target's marks, and a task in
  // another while it fetches the object.
  void drain(TaskExchange& exchange) {
    constexpr std::size_t kWorthSharing = 8;
    for (;;) {
      for (; !objects_.isFull() && !tasks_.empty(); tasks_.pop_back()) {
        const HeapBytes::Place place = bytes_.find(tasks_.back().object);
        __builtin_prefetch(place.bytes);
        objects_.push({tasks_.back(), place});
      }
      if (!objects_.isEmpty()) {
        const auto [task, place] = objects_.pop();
        scan(task, place);
      } else if (!targets_.isEmpty()) {
        mark(targets_.pop());
      } else {
        return;
      }
      if (exchange.isWanted() && tasks_.size() >= kWorthSharing) exchange.give(tasks_);
    }
  }

  void scan(Task task, const HeapBytes::Place& place) {
    constexpr std::uint32_t kLargestTask = 1024;
    const GraphObject object = reader_.open(task.object, place);
    if (!object) return;
    if (task.firstEdge == 0) count(object);
    std::uint32_t end = object.edges;
    // A large array is cut into tasks, so that threads can share it.
    while (end - task.firstEdge > kLargestTask && task.firstEdge == 0) {
      end = (end - 1) / kLargestTask * kLargestTask;
      tasks_.push_back({task.object, end});
    }
    end = std::min(end, task.firstEdge + kLargestTask);
    for (std::uint32_t i = task.firstEdge; i < end; ++i) {
      const Edge edge = reader_.edge(object, i);
      if (edge.target != 0) follow(object.address, edge);
    }
  }

  [[gnu::always_inline]] void follow(Address from, const Edge& edge) {
    const HeapBytes::Place place = bytes_.findObject(edge.target);
    if (edge.strength > followed_) {
      if (place && !isSet(marks_.groupOf(place.index).seen, bitOf(place.index)))
        marked_.weakEdges.push_back({from, edge.target, edge.strength});
    } else if (!place) {
      reader_.noteNoObject(edge.target);
    } else {
      __builtin_prefetch(&marks_.groupOf(place.index));
      if (targets_.isFull()) mark(targets_.pop());
      targets_.push({edge.target, place.index});
    }
  }

  static bool isSet(std::uint64_t& bits, std::uint64_t bit) {
    return (std::atomic_ref(bits).load(std::memory_order_relaxed) & bit) != 0;
  }
  /// False if it was set already.
  static bool set(std::uint64_t& bits, std::uint64_t bit) {
    return !isSet(bits, bit) &&
           (std::atomic_ref(bits).fetch_or(bit, std::memory_order_relaxed) & bit) == 0;
  }

  [[gnu::always_inline]] void mark(Target target) {
    TraceBits& group = marks_.groupOf(target.index);
    const std::uint64_t bit = bitOf(target.index);
    if (set(group.seen, bit)) return tasks_.push_back({target.object});
    if ((group.isRoot & bit) == 0) ++marked_.repeatedEdges;
    set(group.shared, bit);
  }

  void count(const GraphObject& object) {
    if (object.shape->id >= marked_.tallies.size()) marked_.tallies.resize(object.shape->id + 1);
    ShapeTally& tally = marked_.tallies[object.shape->id];
    tally = {object.shape, tally.instances + 1, tally.bytes + object.size};
    if (object.shape->isLock) marked_.locks.push_back(object.address);
    progress_.add(object.size);
  }

  const HeapBytes& bytes_;
  const TraceMarks& marks_;
  ReferenceStrength followed_;
  TraceProgress::Counter progress_;
  GraphReader reader_;
  std::vector<Task> tasks_;
  ShortQueue<std::pair<Task, HeapBytes::Place>> objects_;
  ShortQueue<Target> targets_;
  MarkResult marked_;
};

std::uint64_t sumOf(const std::vector<ShapeTally>& tallies, std::uint64_t ShapeTally::*part) {
  return std::accumulate(tallies.begin(), tallies.end(), std::uint64_t{0},
                         [&](std::uint64_t sum, const auto& tally) { return sum + tally.*part; });
}

}  // namespace

std::uint64_t MarkResult::objects() const { return sumOf(tallies, &ShapeTally::instances); }
std::uint64_t MarkResult::bytes() const { return sumOf(tallies, &ShapeTally::bytes); }

void MarkResult::add(const MarkResult& other) {
  tallies.resize(std::max(tallies.size(), other.tallies.size()));
  for (const ShapeTally& more : other.tallies) {
    if (more.shape == nullptr) continue;
    ShapeTally& tally = tallies[more.shape->id];
    tally = {more.shape, tally.instances + more.instances, tally.bytes + more.bytes};
  }
  repeatedEdges += other.repeatedEdges;
  weakEdges.insert(weakEdges.end(), other.weakEdges.begin(), other.weakEdges.end());
  locks.insert(locks.end(), other.locks.begin(), other.locks.end());
  unreadable.missing.add(other.unreadable.missing);
  unreadable.corrupt.add(other.unreadable.corrupt);
}

MarkResult markFrom(ObjectGraph& graph, const TraceMarks& marks, std::span<const Address> roots,
                    ReferenceStrength followed, TraceProgress& progress) {
  std::vector<Task> first;
  for (const Address root : roots) {
    first.push_back({root});
  }
  TaskExchange exchange(std::move(first));
  // Healing asks the VM's reader, which is for one thread at a time.
  std::vector<MarkResult> parts(graph.format().needsHealing ? 1 : graph.source().options.threads);
  util::runInParallel(parts.size(), [&](std::size_t i) {
    parts[i] = Marker(graph, marks, followed, progress).run(exchange);
  });
  MarkResult all;
  for (const MarkResult& part : parts) {
    all.add(part);
  }
  return all;
}

}  // namespace jdump::heap
