#include "analysis/activity.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "analysis/places.h"
#include "analysis/sighting.h"

namespace jdump::analysis {
namespace {

class Grouper {
 public:
  void add(JavaThread thread, const Sighting& seen) {
    const Place place =
        seen.place ? Place(seen.place->method.id(), seen.place->line.value_or(-1)) : Place();
    const auto [entry, isNew] = groupIndexes_.try_emplace(place, groups_.size());
    if (isNew) groups_.push_back({seen.place, {}, {}});
    ThreadsAtPlace& group = groups_[entry->second];
    group.threads.push_back(thread);

    const SocketWait socket = seen.doing.socket.value_or(SocketWait());
    const auto [share, isNewShare] = shareIndexes_.try_emplace(
        {entry->second, seen.doing.kind, seen.doing.type ? &seen.doing.type->name() : nullptr,
         socket.operation, socket.peer, socket.localPort, socket.timeout},
        group.shares.size());
    if (isNewShare) group.shares.push_back({seen.doing});
    ++group.shares[share->second].threads;
  }

  std::vector<ThreadsAtPlace> take() {
    for (ThreadsAtPlace& group : groups_) {
      std::stable_sort(group.shares.begin(), group.shares.end(),
                       [](const auto& a, const auto& b) { return a.threads > b.threads; });
    }
    std::stable_sort(groups_.begin(), groups_.end(), [](const auto& a, const auto& b) {
      return a.threads.size() > b.threads.size();
    });
    return std::move(groups_);
  }

 private:
  using Place = std::pair<Address, std::int32_t>;
  using ShareKey = std::tuple<std::size_t, Doing::Kind, const void*, SocketWait::Operation,
                              std::optional<std::string>, std::optional<std::uint16_t>,
                              std::optional<std::chrono::milliseconds>>;

  std::vector<ThreadsAtPlace> groups_;
  std::map<Place, std::size_t> groupIndexes_;
  std::map<ShareKey, std::size_t> shareIndexes_;
};

}  // namespace

std::optional<SocketWait> socketWaitIn(JavaThread thread, const JavaStack& stack) {
  const auto first = std::find_if(stack.frames.begin(), stack.frames.end(), [](const auto& frame) {
    return !isIn(frame.location.method, {"java.lang.", "java.util.", "jdk.internal."});
  });
  const bool isNetworking =
      first != stack.frames.end() && isIn(first->location.method, {"java.net.", "sun.nio.ch."});
  return isNetworking ? thread.socketWait() : std::nullopt;
}

std::vector<ThreadsAtPlace> groupByPlace(std::span<const JavaThread> threads) {
  Observer observer;
  Grouper grouper;
  for (const JavaThread thread : threads) {
    grouper.add(thread, observer.observe(thread, thread.stack()));
  }
  return grouper.take();
}

Activity::Activity(std::span<const JavaThread> threads) {
  Observer observer;
  Grouper grouper;
  for (const JavaThread thread : threads) {
    const JavaStack stack = thread.stack();
    const Sighting seen = observer.observe(thread, stack);
    hasBrokenStack = hasBrokenStack || stack.end != StackEnd::Complete;
    if (seen.isInTask || stack.end != StackEnd::Complete) inTask.push_back(thread);
    if (seen.isExiting) exiting.push_back(thread);
    if (seen.standing == Sighting::Standing::Busy) {
      grouper.add(thread, seen);
    } else {
      (seen.standing == Sighting::Standing::Idle ? idle : system).push_back(thread);
    }
  }
  busy = grouper.take();
}

}  // namespace jdump::analysis
