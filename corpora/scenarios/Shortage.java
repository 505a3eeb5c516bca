package scenarios;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.ref.SoftReference;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.zip.Deflater;

/** Memory that has run short, or only looks so, in the way that the property "shortage" names. */
final class Shortage {
    /** For the Crash scenario: threads hold most of the heap, and another asks for the rest. */
    static final class ThreadLocals implements Stage.Part {
        @Override
        public void play() throws Exception {
            long heap = Runtime.getRuntime().maxMemory();
            for (int i = 0; i < 4; i++) {
                Stage.run("browser-" + i, Thread.State.WAITING, () -> Holders.browse((int) (heap / 6 / 2016)));
            }
            sink = new byte[(int) (heap / 2)];
        }
    }

    /** For the Crash scenario, under a limit on Metaspace. */
    static final class Loaders implements Stage.Part {
        @Override
        public void play() throws Exception {
            while (true) {
                Holders.PLUGINS.add(new Holders.PluginLoader().newPlugin());
            }
        }
    }

    /** For the Crash scenario: the heap has only garbage, but zlib works in JNI critical regions. */
    static final class CriticalRegions implements Stage.Part {
        @Override
        public void play() throws Exception {
            byte[] noise = new byte[1 << 19];
            new Random(1).nextBytes(noise);
            for (int i = 0; i < 4; i++) {
                new Thread(() -> compress(noise), "compressor-" + i).start();
            }
            // The young collection that ends a wait for the regions frees no large array of references.
            while (true) {
                sink = new Object[(int) (Runtime.getRuntime().maxMemory() / 64)];
            }
        }

        private static void compress(byte[] input) {
            byte[] output = new byte[input.length];
            for (Deflater deflater = new Deflater(); ; deflater.reset()) {
                deflater.setInput(input);
                deflater.deflate(output);
            }
        }
    }

    private static final List<Object> KEPT = new ArrayList<>();
    static Object sink;

    static void start() throws Exception {
        switch (System.getProperty("shortage")) {
            case "survived":
                if (System.getProperty("java.vm.name").contains("OpenJ9")) {
                    leakUntilNearlyFull();
                } else {
                    survive(Shortage::addSession);
                }
                System.gc();
                break;
            case "direct":
                survive(() -> Holders.FRAMES.add(ByteBuffer.allocateDirect(1 << 18)));
                break;
            case "metaspace":
                fillMetaspace();
                break;
            case "garbage":
                fillHeap(() -> KEPT.add(new byte[2000]));
                KEPT.clear();
                break;
            case "soft":
                fillHeap(() -> KEPT.add(new SoftReference<>(new byte[2000])));
                break;
            case "direct_garbage":
                for (int i = 0; i < 31; i++) {
                    ByteBuffer.allocateDirect(1 << 18);
                }
                break;
            default:
                throw new IllegalArgumentException();
        }
    }

    private static void addSession() {
        Holders.SESSIONS.put("customer " + Holders.SESSIONS.size(), new Holders.Session());
    }

    /** OpenJ9 counts no errors, and goes on throwing them for a while after its first. */
    private static void leakUntilNearlyFull() {
        Runtime runtime = Runtime.getRuntime();
        for (long room = runtime.maxMemory(); room > runtime.maxMemory() * 7 / 100; ) {
            for (long i = room / 20_000; i > 0; i--) {
                addSession();
            }
            System.gc();
            room = runtime.maxMemory() - runtime.totalMemory() + runtime.freeMemory();
        }
    }

    private static void survive(Stage.Part leak) throws Exception {
        // Regions of their own, which the rest of the program then has.
        sink = new byte[][] {new byte[1 << 20], new byte[600_000]};
        try {
            while (true) {
                leak.play();
            }
        } catch (OutOfMemoryError full) {
            sink = null;
        }
    }

    /** No collection comes after the first, if -XX:MetaspaceSize is the limit too. */
    private static void fillMetaspace() throws Exception {
        System.gc();
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            while (pool.getName().equals("Metaspace")
                    && pool.getUsage().getCommitted() < 0.92 * pool.getUsage().getMax()) {
                Holders.PLUGINS.add(new Holders.PluginLoader().newPlugin());
            }
        }
    }

    private static void fillHeap(Stage.Part add) throws Exception {
        Runtime runtime = Runtime.getRuntime();
        while (runtime.totalMemory() - runtime.freeMemory() < 0.92 * runtime.maxMemory()) {
            add.play();
        }
    }
}
