package scenarios;

import java.net.URL;
import java.net.URLClassLoader;
import java.util.function.IntUnaryOperator;

/** Threads that never rest, so that a core catches them at any instruction. */
final class Busy {
    private static final int THREADS = 12;
    private static volatile IntUnaryOperator work = new BusyWork();
    static volatile int sink;

    static void start() throws Exception {
        for (int i = 0; i < THREADS; i++) {
            new Thread(Busy::work, "busy-" + i).start();
        }
        boolean hasVirtual = Loom.RELEASE >= 21 && !Boolean.getBoolean("platformOnly");
        for (int i = 0; hasVirtual && i < THREADS / 2; i++) {
            Thread thread = Loom.factory().newThread(Busy::workAndYield);
            thread.setName("busy-virtual-" + i);
            thread.start();
        }
        new Thread(() -> Stage.play(Busy::reload), "reloader").start();
    }

    private static void work() {
        for (int round = 0; ; round++) {
            sink += work.applyAsInt(round);
        }
    }

    private static void workAndYield() {
        for (int round = 0; ; round++) {
            sink += work.applyAsInt(round);
            if (round % 8 == 0) {
                Thread.yield();
            }
        }
    }

    /** A fresh copy of the class starts in the interpreter, and climbs the tiers again. */
    private static void reload() throws Exception {
        URL[] jar = {Busy.class.getProtectionDomain().getCodeSource().getLocation()};
        while (true) {
            Thread.sleep(600);
            Class<?> copy = new URLClassLoader(jar, null).loadClass(BusyWork.class.getName());
            work = (IntUnaryOperator) copy.getConstructor().newInstance();
        }
    }
}
