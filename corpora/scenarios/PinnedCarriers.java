package scenarios;

import static java.lang.Thread.State.RUNNABLE;
import static java.lang.Thread.State.WAITING;

import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** Two carriers, both pinned by threads that want the lock of a third, which has no carrier. */
final class PinnedCarriers {
    /** The lock is free, but has been promised to the thread that has no carrier. */
    static final class FreeLock {
        static void start() throws Exception {
            Loom.useCarriers(2);
            LOCK.lock();
            Stage.reach(Loom.launch("next-in-line", RUNNABLE, LOCK::lock), WAITING);
            pin("pinned-0", LOCK::lock);
            pin("pinned-1", LOCK::lock);
            LOCK.unlock();
        }
    }

    /** One of the two waits for something else, and so may come free. */
    static final class NearMiss {
        static void start() throws Exception {
            starve(Stage::parkForever);
        }
    }

    private static final ReentrantLock LOCK = new ReentrantLock();

    static void start() throws Exception {
        starve(LOCK::lock);
    }

    private static void starve(Runnable second) throws Exception {
        Loom.useCarriers(2);
        Thread holder = Stage.reach(Loom.launch("holder", RUNNABLE, () -> {
            LOCK.lock();
            LockSupport.park();
        }), WAITING);
        pin("pinned-0", LOCK::lock);
        pin("pinned-1", second);
        LockSupport.unpark(holder);
        Loom.launch("never-started", RUNNABLE, () -> {});
    }

    private static void pin(String name, Runnable wait) throws Exception {
        Loom.run(name, WAITING, () -> {
            if (!Loom.MONITORS_PIN) {
                Natives.callBack(wait);
            }
            synchronized (name) {
                wait.run();
            }
        });
    }
}
