#include "javalib/known_methods.h"

namespace jdump::javalib {

KnownMethods jdkMethods() {
  using enum Trait;
  return {
      .byPrefix =
          {
              {"java.", {OfJdk, SkippedBySignatures}},
              {"javax.", {OfJdk, SkippedBySignatures}},
              {"jdk.", {OfJdk, SkippedBySignatures}},
              {"sun.", {OfJdk, SkippedBySignatures}},
              {"com.sun.", {OfJdk, SkippedBySignatures}},
              // Version 1 of the signatures takes OpenJ9's own packages for the application's.
              {"com.ibm.lang.", {OfJdk}},
              {"com.ibm.oti.", {OfJdk}},
              {"com.ibm.tools.attach.", {OfJdk}},
              {"openj9.", {OfJdk}},

              {"java.lang.", {OfCoreLibrary}},
              {"java.util.", {OfCoreLibrary}},
              {"jdk.internal.", {OfCoreLibrary}},

              {"java.lang.Thread", {Waiting, OfThreadClass}},
              {"java.lang.Object", {Waiting}},
              {"java.lang.System$", {Waiting}},
              {"java.lang.VirtualThread", {Waiting}},
              {"java.util.concurrent.", {Waiting}},
              {"jdk.internal.misc.", {Waiting}},
              {"jdk.internal.vm.", {Waiting}},
              {"sun.misc.Unsafe", {Waiting, UsesRawMemory}},
              {"jdk.internal.misc.Unsafe", {UsesRawMemory}},
              {"jdk.internal.misc.ScopedMemoryAccess", {UsesRawMemory}},
              {"java.nio.Bits", {UsesRawMemory}},
              {"java.nio.Direct", {UsesRawMemory}},
              {"java.lang.Shutdown", {EndsVm}},

              {"kotlinx.coroutines.", {RunsCoroutines}},
              {"java.net.", {Networking}},
              {"sun.nio.ch.", {Networking}},
              {"java.lang.reflect.", {Reflection}},
              {"jdk.internal.reflect.", {Reflection}},
              {"sun.reflect.", {Reflection}},
              {"java.lang.invoke.", {MethodHandles}},
          },
      .byName = {
          {"java.lang.J9VMInternals", "runFinalize", {RunsCleanup}},
          {"java.lang.Object", "wait", {WaitsOnObject}},
          {"java.lang.Object", "wait0", {WaitsOnObject}},
          {"java.lang.Object", "waitImpl", {WaitsOnObject}},
          {"java.lang.ProcessHandleImpl", "waitForProcessExit0", {AwaitsWork}},
          {"java.lang.Shutdown", "runHooks", {RunsShutdownHooks}},
          {"java.lang.Thread", "sleep", {Sleeps}},
          {"java.lang.InterruptedException", "<init>", {ReportsInterrupt}},
          {"java.lang.UNIXProcess", "waitForProcessExit", {AwaitsWork}},
          {"java.lang.ref.Finalizer", "runFinalizer", {RunsCleanup}},
          {"java.lang.ref.Reference", "tryHandlePending", {AwaitsCollector}},
          {"java.lang.ref.ReferenceQueue", "remove", {AwaitsCollector}},
          {"java.lang.ref.ReferenceQueue", "remove0", {AwaitsCollector}},
          {"java.util.TimerThread", "mainLoop", {AwaitsWork}},
          {"java.util.concurrent.DelayScheduler", "loop", {AwaitsWork}},
          {"java.util.concurrent.ForkJoinPool", "runWorker", {AwaitsWork}},
          {"java.util.concurrent.ForkJoinTask", "doExec", {RunsTask}},
          {"java.util.concurrent.ThreadPoolExecutor", "getTask", {AwaitsWork}},
          {"java.util.concurrent.ThreadPoolExecutor", "runWorker", {RunsTask, RunsExecutorLoop}},
          {"java.util.concurrent.ThreadPoolExecutor$CallerRunsPolicy",
           "rejectedExecution",
           {RunsRejectedTask}},
          {"jdk.internal.net.http.HttpClientImpl", "send", {AwaitsReply}},
          {"jdk.internal.net.http.HttpClientImpl$SelectorManager", "run", {RunsEventLoop}},
          {"jdk.internal.ref.CleanerImpl$PhantomCleanableRef", "performCleanup", {RunsCleanup}},
          {"sun.net.httpserver.ServerImpl$Dispatcher", "run", {RunsEventLoop}},
          {"sun.net.www.http.HttpClient", "parseHTTP", {AwaitsReply}},
          {"sun.nio.ch.EPollPort$EventHandlerTask", "run", {AwaitsWork}},
          {"sun.nio.ch.SelectorImpl", "lockAndDoSelect", {Selects}},
      }};
}

}  // namespace jdump::javalib
