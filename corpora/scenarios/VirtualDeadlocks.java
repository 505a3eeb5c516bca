package scenarios;

import static java.lang.Thread.State.BLOCKED;
import static java.lang.Thread.State.WAITING;

import java.util.concurrent.locks.ReentrantLock;

/** Every kind of cycle, among virtual threads. */
final class VirtualDeadlocks {
    static final class Left {
        static {
            CLASSES.meet();
            new Right();
        }
    }

    static final class Right {
        static {
            CLASSES.meet();
            new Left();
        }
    }

    private static final Cast CLASSES = new Cast();
    static int sink;

    static void start() throws Exception {
        Loom.useCarriers(16);
        Cast cast = new Cast();
        ReentrantLock[] locks = {new ReentrantLock(), new ReentrantLock()};
        Object[] monitors = {new Object(), new Object()};
        for (int i = 0; i < 2; i++) {
            int own = i;
            Loom.launch("v-lock-" + i, WAITING, () -> {
                locks[own].lock();
                cast.meet();
                locks[1 - own].lock();
            });
            Loom.launch("v-monitor-" + i, BLOCKED, () -> {
                synchronized (monitors[own]) {
                    cast.meet();
                    enter(monitors[1 - own]);
                }
            });
        }
        cast.release(4);
        withPlatformThread();
        Loom.launch("v-init-left", Stage.AWAITING_CLASS, () -> new Left());
        Loom.launch("v-init-right", Stage.AWAITING_CLASS, () -> new Right());
        CLASSES.release(2);
        HiddenDeadlocks.joins("v-", Loom::launch);
        HiddenDeadlocks.futures("v-", Loom::launch);
        HiddenDeadlocks.readWriteLocks("v-", Loom::launch);
    }

    /** The monitor is contended only once its owner has parked for good. */
    private static void withPlatformThread() throws Exception {
        Cast cast = new Cast();
        ReentrantLock lock = new ReentrantLock();
        Object monitor = new Object();
        Stage.run("platform", WAITING, BLOCKED, () -> {
            lock.lock();
            cast.meet();
            enter(monitor);
        });
        Stage.ACTORS.get(Stage.ACTORS.size() - 1).isBehindVirtual = true;
        Loom.run("v-holder", WAITING, () -> {
            synchronized (monitor) {
                lock.lock();
            }
        });
        cast.release(1);
    }

    private static void enter(Object monitor) {
        synchronized (monitor) {
            sink++;
        }
    }
}
