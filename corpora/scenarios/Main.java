package scenarios;

import java.io.BufferedReader;
import java.io.InputStreamReader;

/** Sets up the scenarios named as arguments, then runs make-core's commands, one a line. */
public final class Main {
    public static void main(String[] names) throws Exception {
        System.loadLibrary("scenarios");
        try {
            for (String name : names) {
                Class.forName("scenarios." + name).getDeclaredMethod("start").invoke(null);
            }
            Stage.settle();
        } catch (Exception failure) {
            // The scenario's threads would keep the JVM, and its test, waiting.
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
        // Made first, since its buffers can start a collection, in which the core would be taken.
        BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        System.out.println("ok");

        for (String command; (command = commands.readLine()) != null; ) {
            if (command.equals("end-main")) {
                leaveWatcher(commands);
                return;
            }
            if (command.equals("record")) {
                record();
            } else {
                call(command);
            }
            System.out.println("ok");
        }
        // make-core has gone, and a deadlocked JVM must not outlive it.
        Runtime.getRuntime().halt(1);
    }

    /** Calls "Class.method". Main names no scenario itself, so that a core depends only on those that it runs. */
    private static void call(String name) throws Exception {
        int dot = name.indexOf('.');
        Class.forName("scenarios." + name.substring(0, dot)).getDeclaredMethod(name.substring(dot + 1)).invoke(null);
    }

    /** On a busy machine, the ZGC of JDK 11 gives up on an allocation that a later cycle has room for. */
    private static void record() throws Exception {
        try {
            Oracle.write("live.json");
        } catch (OutOfMemoryError tooSoon) {
            System.gc();
            Oracle.write("live.json");
        }
    }

    private static void leaveWatcher(BufferedReader commands) {
        Thread main = Thread.currentThread();
        Thread watcher = new Thread(() -> Stage.play(() -> {
            main.join();
            Stage.await("the launcher", () -> Thread.getAllStackTraces().entrySet().stream()
                    .anyMatch(each -> each.getKey().getName().startsWith("DestroyJavaVM") && each.getValue().length == 0));
            System.out.println("ok");
            commands.readLine();
            Runtime.getRuntime().halt(1);
        }), "watcher");
        watcher.setDaemon(true);
        watcher.start();
    }
}
