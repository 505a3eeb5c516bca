package scenarios;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Keeps a "percent" of the heap, and lives through the OutOfMemoryError that the property "error" names.
 * With "forget", later exceptions push the error out of the VM's log.
 */
final class Survivor {
    static final List<byte[]> CATALOG = new ArrayList<>();
    static final List<Object> LEAK = new ArrayList<>();

    static void start() throws Exception {
        while (CATALOG.size() < Runtime.getRuntime().maxMemory() * Integer.getInteger("percent", 33) / 100 / 4000) {
            CATALOG.add(new byte[4000]);
        }
        System.gc();
        try {
            runOutOf(System.getProperty("error"));
        } catch (OutOfMemoryError survived) {
            // What the attempt took is garbage now.
        }
        for (int i = Boolean.getBoolean("forget") ? 100 : 0; i > 0; i--) {
            try {
                LEAK.notify();
            } catch (IllegalMonitorStateException logged) {
                // The VM itself has thrown it.
            }
        }
    }

    private static void runOutOf(String what) throws Exception {
        List<Object> forNow = new ArrayList<>();
        switch (what) {
            case "thread":
                new Thread(null, Stage::parkForever, "huge", 1L << 50).start();
                break;
            case "array":
                forNow.add(new byte[Integer.MAX_VALUE]);
                break;
            case "heap":
                for (int size = 1 << 20; ; size *= 2) {
                    forNow.add(new byte[size]);
                }
            case "metaspace":
                try {
                    while (true) {
                        forNow.add(new Holders.PluginLoader().newPlugin());
                    }
                } finally {
                    forNow.clear();
                    System.gc();
                }
            case "direct":
                while (true) {
                    LEAK.add(ByteBuffer.allocateDirect(3 << 20));
                }
            case "none":
                LEAK.add(ByteBuffer.allocateDirect(6 << 20));
                break;
            default:
                throw new IllegalArgumentException(what);
        }
    }
}
