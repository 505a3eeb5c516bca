#include "report/reasons.h"

#include <fmt/format.h>

#include <array>

#include "report/escaping.h"
#include "report/phrases.h"

namespace jdump::report {
namespace {

std::string withTimeout(const std::string& clause, bool timed) {
  return timed ? clause + ", with a timeout" : clause;
}

}  // namespace

std::string reasonFor(const Dependency& dependency) {
  static constexpr std::array kClauses{
      "waits for {0} to release the monitor of {1}",
      "waits for {0} to release {1}",
      "waits for {0} to finish initialising {2}",
      "waits for {0} to end",
      "waits for {0} to finish running {1}",
      "waits to write-lock {1}, which {0} holds for reading",
      "waits behind {0} in the queue of {1}",
      "waits for {0} to release the pthread mutex {3:#x}",
  };
  return withTimeout(
      fmt::format(fmt::runtime(kClauses.at(static_cast<std::size_t>(dependency.kind))),
                  quoted(dependency.on), describe(dependency.object, Names::Short),
                  classIn(dependency.object, Names::Full), dependency.object.address()),
      dependency.timed);
}

std::string reasonFor(const PoolWait& wait) {
  if (wait.kind == PoolWait::Kind::Carrier) return "could run, but no carrier is free";
  return withTimeout("waits for a task that is queued in a full " + typeOf(wait.pool, Names::Short),
                     wait.timed);
}

std::string reasonFor(const SocketWait& wait) {
  static constexpr std::array kVerbs{"reading from ", "writing to ", "connecting to ",
                                     "accepting on "};
  std::string text = kVerbs.at(static_cast<std::size_t>(wait.operation));
  if (wait.peer) {
    text += printable(wait.host ? fmt::format("{} ({})", *wait.peer, *wait.host) : *wait.peer);
  } else {
    text += wait.localPort ? fmt::format("a socket with the local port {}", *wait.localPort)
                           : "a socket";
  }
  if (!wait.timeout) return text + ", with an unknown timeout";
  return text + (wait.timeout->count() == 0 ? ", with no timeout"
                                            : ", with a timeout of " + durationText(*wait.timeout));
}

std::string reasonFor(const analysis::Doing& doing) {
  static constexpr std::array kVerbs{"running",
                                     "in native code",
                                     "",
                                     "blocked",
                                     "parked",
                                     "waiting",
                                     "sleeping",
                                     "waiting in a selector",
                                     "waiting for a carrier",
                                     "idle, waiting for work",
                                     "in an unknown state"};
  if (doing.socket) return reasonFor(*doing.socket);
  const std::string verb = kVerbs.at(static_cast<std::size_t>(doing.kind));
  return doing.type ? verb + " on " + nameOf(*doing.type, Names::Short) : verb;
}

std::string reasonFor(const Pinning& pinning) {
  static constexpr std::array kCauses{"by a monitor in", "by the native frame of",
                                      "by class initialisation in", ""};
  const std::string cause =
      placed(kCauses.at(static_cast<std::size_t>(pinning.reason)), pinning.place);
  return cause.empty() ? "pinned to its carrier" : "pinned " + cause;
}

}  // namespace jdump::report
