#include "javalib/known_methods.h"

namespace jdump::javalib {

KnownMethods jettyMethods() {
  using enum Trait;
  return {
      .byPrefix = {{"org.eclipse.jetty.", {OfFramework}}},
      .byName = {
          {"org.eclipse.jetty.util.thread.QueuedThreadPool$Runner", "idleJobPoll", {AwaitsWork}}}};
}

}  // namespace jdump::javalib
