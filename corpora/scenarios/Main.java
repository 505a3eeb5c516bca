package scenarios;

import java.io.BufferedReader;
import java.io.InputStreamReader;

/** Sets up the scenarios named as arguments, then obeys make-core, one command a line. */
public final class Main {
    public static void main(String[] names) throws Exception {
        System.loadLibrary("scenarios");
        for (String name : names) {
            Class.forName("scenarios." + name).getDeclaredMethod("start").invoke(null);
        }
        Stage.settle();
        System.out.println("ok");

        BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String command; (command = commands.readLine()) != null; ) {
            if (command.equals("end-main")) {
                leaveWatcher(commands);
                return;
            }
            obey(command);
            System.out.println("ok");
        }
        // make-core has gone, and a deadlocked JVM must not outlive it.
        Runtime.getRuntime().halt(1);
    }

    private static void obey(String command) throws Exception {
        switch (command) {
            case "record":
                record();
                break;
            case "stall":
                Stall.begin();
                break;
            case "crash":
                Crash.begin();
                break;
            case "exit":
                Lingering.exit();
                break;
            case "thrash":
                FullHeap.thrash();
                break;
            default:
                Collector.start(command);
        }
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
            Lingering.awaitEndOf(main);
            System.out.println("ok");
            commands.readLine();
            Runtime.getRuntime().halt(1);
        }), "watcher");
        watcher.setDaemon(true);
        watcher.start();
    }
}
