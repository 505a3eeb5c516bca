#include "analysis/places.h"

#include <algorithm>
#include <array>

namespace jdump::analysis {
namespace {

bool isOutside(JavaMethod method, Prefixes prefixes) {
  return !method.isHidden() && !isIn(method, prefixes) &&
         method.declaringClass().name().find("$Proxy") == std::string::npos;
}

std::optional<JavaLocation> newestOutside(const JavaStack& stack, Prefixes prefixes) {
  for (const StackFrame& frame : stack.frames) {
    if (isOutside(frame.location.method, prefixes)) return frame.location;
  }
  return std::nullopt;
}

}  // namespace

bool isIn(JavaMethod method, Prefixes prefixes) {
  const std::string& holder = method.declaringClass().name();
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [&](std::string_view prefix) { return holder.starts_with(prefix); });
}

std::optional<std::string> moduleName(const NativeFrame& frame) {
  if (!frame.module) return std::nullopt;
  return frame.module->substr(frame.module->rfind('/') + 1);
}

bool isInSystemLibrary(const NativeFrame& frame) {
  const std::string name = moduleName(frame).value_or("");
  const auto begins = [&](std::string_view prefix) { return name.starts_with(prefix); };
  return std::ranges::any_of(std::array{"libc.so", "libc-", "libpthread", "ld-", "libstdc++",
                                        "libc++", "libgcc_s", "[vdso]"},
                             begins);
}

const NativeFrame* newestOutsideSystem(const JavaStack& stack) {
  for (const NativeFrame& frame : stack.nativeFrames) {
    if (frame.position != 0) break;
    const bool isOwn = frame.kind == NativeFrame::Kind::Function && !frame.location.isInlined;
    if (isOwn && !isInSystemLibrary(frame)) return &frame;
  }
  return nullptr;
}

std::optional<JavaLocation> waitingPlace(const JavaStack& stack) {
  const auto place =
      newestOutside(stack, {"java.util.concurrent.", "java.lang.Object", "java.lang.Thread",
                            "java.lang.VirtualThread", "java.lang.System$", "jdk.internal.misc.",
                            "jdk.internal.vm.", "sun.misc.Unsafe"});
  if (place || stack.frames.empty()) return place;
  return stack.frames.front().location;
}

bool isOfJdk(JavaMethod method) {
  return isIn(method, {"java.", "javax.", "jdk.", "sun.", "com.sun.", "com.ibm.lang.",
                       "com.ibm.oti.", "openj9."});
}

bool isOfFramework(JavaMethod method) {
  return isIn(method, {"jakarta.",
                       "org.apache.",
                       "org.springframework.",
                       "org.eclipse.jetty.",
                       "org.glassfish.",
                       "org.jboss.",
                       "org.xnio.",
                       "io.undertow.",
                       "io.netty.",
                       "io.grpc.",
                       "io.vertx.",
                       "reactor.",
                       "org.hibernate.",
                       "org.jooq.",
                       "com.zaxxer.",
                       "com.mchange.",
                       "org.postgresql.",
                       "com.mysql.",
                       "org.mariadb.",
                       "oracle.",
                       "com.ibm.db2.",
                       "com.microsoft.sqlserver.",
                       "com.mongodb.",
                       "redis.clients.",
                       "io.lettuce.",
                       "okhttp3.",
                       "okio.",
                       "feign.",
                       "com.amazonaws.",
                       "software.amazon.",
                       "com.google.common.",
                       "com.fasterxml.",
                       "ch.qos.logback.",
                       "org.slf4j.",
                       "kotlin.",
                       "kotlinx.",
                       "scala.",
                       "clojure.",
                       "groovy.",
                       "org.codehaus.groovy.",
                       "org.junit.",
                       "org.testng."});
}

// Signatures rest on this list, so a change to it raises their version.
std::optional<JavaLocation> newestApplicationFrame(const JavaStack& stack) {
  // The last three, like com.sun.jna, pass on the native calls of any application.
  return newestOutside(stack, {"java.", "javax.", "jdk.", "sun.", "com.sun.", "com.kenai.jffi.",
                               "jnr.ffi.", "org.lwjgl.system."});
}

std::optional<JavaLocation> applicationPlace(const JavaStack& stack) {
  const auto place = newestApplicationFrame(stack);
  return place ? place : waitingPlace(stack);
}

std::optional<JavaLocation> ownPlace(const JavaStack& stack) {
  std::optional<JavaLocation> inFramework;
  for (const StackFrame& frame : stack.frames) {
    const JavaMethod method = frame.location.method;
    if (isOfJdk(method) || !isOutside(method, {})) continue;
    if (!isOfFramework(method)) return frame.location;
    if (!inFramework) inFramework = frame.location;
  }
  return inFramework ? inFramework : waitingPlace(stack);
}

std::optional<JavaLocation> entryPlace(const JavaStack& stack) {
  for (auto frame = stack.frames.rbegin(); frame != stack.frames.rend(); ++frame) {
    if (isOutside(frame->location.method, {"java.lang.Thread"})) return frame->location;
  }
  return std::nullopt;
}

std::optional<JavaLocation> initializingPlace(const JavaStack& stack, JavaClass type) {
  for (const StackFrame& frame : stack.frames) {
    const JavaMethod method = frame.location.method;
    if (method.name() == "<clinit>" && method.declaringClass() == type) return frame.location;
  }
  return std::nullopt;
}

std::optional<JavaLocation> lockingPlace(const JavaStack& stack, const JavaObject& monitor) {
  std::optional<JavaLocation> oldest;
  for (const StackFrame& frame : stack.frames) {
    for (const FrameLock& lock : frame.locks) {
      if (lock.relation == LockRelation::Locked && lock.object == monitor) {
        oldest = {frame.location.method, std::nullopt, lock.line};
      }
    }
  }
  return oldest;
}

}  // namespace jdump::analysis
