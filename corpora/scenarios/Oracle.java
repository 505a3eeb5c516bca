package scenarios;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.StringJoiner;
import java.util.concurrent.locks.LockSupport;

/** Writes what the live VM says of its threads, as JSON. */
final class Oracle {
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    static void write(String file) throws Exception {
        StringJoiner actors = array();
        for (Stage.Actor actor : Stage.ACTORS) {
            actors.add(describe(actor));
        }
        StringJoiner carriers = array();
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            if (Stage.ACTORS.stream().anyMatch(actor -> thread.getName().equals(Loom.carrierOf(actor.thread)))) {
                carriers.add(object("id", thread.getId(), "state", Natives.state(thread), "frames", frames(thread)));
            }
        }
        StringJoiner names = array();
        for (ThreadInfo info : THREADS.getThreadInfo(THREADS.getAllThreadIds())) {
            names.add(quote(info.getThreadName()));
        }
        long[] deadlocked = THREADS.findDeadlockedThreads();
        String record = object(
                "version", quote(System.getProperty("java.vm.version")),
                "java_version", quote(System.getProperty("java.runtime.version")),
                "deadlocked", deadlocked == null ? "[]" : Arrays.toString(deadlocked),
                "names", names,
                "carriers", carriers,
                "threads", actors);
        Files.write(Paths.get(file), record.getBytes(StandardCharsets.US_ASCII));
    }

    private static String describe(Stage.Actor actor) {
        Thread thread = actor.thread;
        ThreadInfo info = THREADS.getThreadInfo(thread.getId());
        boolean hasLock = info != null && info.getLockInfo() != null;
        boolean hasOwner = hasLock && info.getLockOwnerId() >= 0;
        boolean ownerEnded = hasOwner && THREADS.getThreadInfo(info.getLockOwnerId()) == null;
        Object blocker = LockSupport.getBlocker(thread);
        return object(
                "name", quote(thread.getName()),
                "id", thread.getId(),
                "daemon", thread.isDaemon(),
                "priority", thread.getPriority(),
                "state", Natives.state(thread),
                "jni_env", actor.jniEnv,
                "os_tid", actor.osTid,
                "lock_class", hasLock ? quote(info.getLockInfo().getClassName()) : null,
                "lock_owner", hasOwner && !ownerEnded ? info.getLockOwnerId() : null,
                "ended_lock_owner", ownerEnded ? quote(info.getLockOwnerName()) : null,
                "behind_virtual", actor.isBehindVirtual,
                "virtual", Loom.isVirtual(thread),
                "carrier", Loom.carrierOf(thread) != null ? quote(Loom.carrierOf(thread)) : null,
                "park_blocker", blocker != null ? quote(blocker.getClass().getName()) : null,
                "frames", frames(thread),
                "stack_trace", Loom.isVirtual(thread) ? trace(thread.getStackTrace(), 0) : null,
                // Its first element is Stage.rememberTrace itself.
                "throwable_trace", trace(actor.throwableTrace, 1));
    }

    private static StringJoiner frames(Thread thread) {
        String[] parts = Natives.frames(thread);
        StringJoiner frames = array();
        for (int i = 0; i < parts.length; i += Natives.FRAME_PARTS) {
            frames.add(object(
                    "class", quote(parts[i]),
                    "method", quote(parts[i + 1]),
                    "descriptor", quote(parts[i + 2]),
                    "bci", parts[i + 3],
                    "line", parts[i + 4]));
        }
        return frames;
    }

    private static StringJoiner trace(StackTraceElement[] elements, int first) {
        if (elements == null) {
            return null;
        }
        StringJoiner trace = array();
        for (StackTraceElement element : Arrays.copyOfRange(elements, first, elements.length)) {
            trace.add(quote(element.getClassName() + "." + element.getMethodName()));
        }
        return trace;
    }

    private static StringJoiner array() {
        return new StringJoiner(",\n", "[", "]");
    }

    private static String object(Object... keysAndValues) {
        StringJoiner object = new StringJoiner(", ", "{", "}");
        for (int i = 0; i < keysAndValues.length; i += 2) {
            object.add("\"" + keysAndValues[i] + "\": " + keysAndValues[i + 1]);
        }
        return object.toString();
    }

    private static String quote(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        for (char c : text.toCharArray()) {
            if (c >= ' ' && c <= '~' && c != '"' && c != '\\') {
                quoted.append(c);
            } else {
                quoted.append(String.format("\\u%04x", (int) c));
            }
        }
        return quoted.append('"').toString();
    }
}
