#include "javalib/known_methods.h"

namespace jdump::javalib {

KnownMethods tomcatMethods() {
  using enum Trait;
  // Tomcat's executor is a copy of the JDK's class, with the same fields.
  constexpr std::string_view kExecutor = "org.apache.tomcat.util.threads.ThreadPoolExecutor";
  return {.byName = {{kExecutor, "getTask", {AwaitsWork}},
                     {kExecutor, "runWorker", {RunsTask, RunsExecutorLoop}},
                     {"org.apache.catalina.core.StandardServer", "await", {AwaitsWork}}}};
}

}  // namespace jdump::javalib
