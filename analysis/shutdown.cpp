#include "analysis/shutdown.h"

#include <algorithm>

#include "analysis/signatures.h"

namespace jdump::analysis {
namespace {

Finding shutdownOf(ShutdownWait wait, std::vector<JavaThread> causes,
                   std::vector<JavaThread> blocked) {
  Finding finding{
      .kind = Finding::Kind::Shutdown, .threads = std::move(causes), .blocked = std::move(blocked)};
  for (const JavaThread thread : finding.threads) {
    for (const Dependency& dependency : thread.dependencies()) {
      finding.edges.push_back(edgeOf(thread, dependency));
    }
  }
  finding.places = groupByPlace(finding.threads);
  finding.shutdown = wait;
  finding.signature = signatureOf(finding);
  return finding;
}

// The launcher attaches a thread of that name once main has returned, to wait for all the others.
bool isDestroyer(JavaThread thread) {
  if (!thread.name().starts_with("DestroyJavaVM")) return false;
  const JavaStack stack = thread.stack();
  return stack.frames.empty() && stack.end == StackEnd::Complete;
}

}  // namespace

// The exiting thread runs the JDK's hooks itself. It starts the application's all at once, and then
// joins one after another.
std::optional<Finding> findStuckHook(const Activity& activity) {
  if (activity.exiting.empty()) return std::nullopt;
  const JavaThread exiting = activity.exiting.front();
  for (const Dependency& dependency : exiting.dependencies()) {
    if (dependency.kind == Dependency::Kind::Join)
      return shutdownOf(ShutdownWait::ForHook, {dependency.on}, {exiting});
  }
  return shutdownOf(ShutdownWait::ForHook, {exiting}, {});
}

std::optional<Finding> findLingeringThreads(std::span<const JavaThread> threads) {
  const auto destroyer = std::find_if(threads.begin(), threads.end(), isDestroyer);
  if (destroyer == threads.end()) return std::nullopt;
  std::vector<JavaThread> lingering;
  std::ranges::copy_if(threads, std::back_inserter(lingering), [&](JavaThread thread) {
    return thread != *destroyer && !thread.isDaemon().valueOr(true) &&
           thread.state().valueOr(ThreadState()).has(ThreadState::Alive);
  });
  if (lingering.empty()) return std::nullopt;
  return shutdownOf(ShutdownWait::ForNonDaemonThreads, std::move(lingering), {*destroyer});
}

}  // namespace jdump::analysis
