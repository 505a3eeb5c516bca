#include "analysis/threads/activity.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "analysis/threads/frame_selection.h"
#include "analysis/threads/thread_classifier.h"

namespace jdump::analysis {
namespace {

class Grouper {
 public:
  void add(JavaThread thread, const Classification& found) {
    const Place place =
        found.place ? Place(found.place->method.id(), found.place->line.value_or(-1)) : Place();
    const auto [entry, isNew] = groupIndexes_.try_emplace(place, groups_.size());
    if (isNew) groups_.push_back({found.place, {}, {}});
    ThreadsAtPlace& group = groups_[entry->second];
    group.threads.push_back(thread);

    const SocketWait socket = found.action.socket.value_or(SocketWait());
    const auto [share, isNewShare] = shareIndexes_.try_emplace(
        {entry->second, found.action.kind, found.action.type ? &found.action.type->name() : nullptr,
         socket.operation, socket.peer, socket.localPort, socket.timeout},
        group.shares.size());
    if (isNewShare) group.shares.push_back({found.action});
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
  using ShareKey = std::tuple<std::size_t, ThreadAction::Kind, const void*, SocketWait::Operation,
                              std::optional<std::string>, std::optional<std::uint16_t>,
                              std::optional<std::chrono::milliseconds>>;

  std::vector<ThreadsAtPlace> groups_;
  std::map<Place, std::size_t> groupIndexes_;
  std::map<ShareKey, std::size_t> shareIndexes_;
};

}  // namespace

std::optional<SocketWait> socketWaitIn(JavaThread thread, const JavaStack& stack) {
  const auto first = std::find_if(stack.frames.begin(), stack.frames.end(), [](const auto& frame) {
    return !hasTrait(frame.location.method, Trait::OfCoreLibrary);
  });
  const bool isNetworking =
      first != stack.frames.end() && hasTrait(first->location.method, Trait::Networking);
  return isNetworking ? thread.socketWait() : std::nullopt;
}

std::vector<ThreadsAtPlace> groupByPlace(std::span<const JavaThread> threads) {
  Grouper grouper;
  for (const JavaThread thread : threads) {
    grouper.add(thread, classify(thread, thread.stack()));
  }
  return grouper.take();
}

Activity::Activity(std::span<const JavaThread> threads) {
  Grouper grouper;
  for (const JavaThread thread : threads) {
    const JavaStack stack = thread.stack();
    const Classification found = classify(thread, stack);
    hasBrokenStack = hasBrokenStack || stack.end != StackEnd::Complete;
    if (found.isInTask || stack.end != StackEnd::Complete) inTask.push_back(thread);
    if (found.isExiting) exiting.push_back(thread);
    if (found.category == Classification::Category::Busy) {
      grouper.add(thread, found);
    } else {
      (found.category == Classification::Category::Idle ? idle : system).push_back(thread);
    }
  }
  busy = grouper.take();
}

}  // namespace jdump::analysis
