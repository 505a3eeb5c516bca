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
            if (command.equals("record")) {
                Oracle.write("live.json");
            } else if (command.equals("stall")) {
                Stall.begin();
            } else if (command.equals("crash")) {
                Crash.begin();
            } else {
                Collector.start(command);
            }
            System.out.println("ok");
        }
        // make-core has gone, and a deadlocked JVM must not outlive it.
        Runtime.getRuntime().halt(1);
    }
}
