package scenarios;

import static java.lang.Thread.State.WAITING;

import java.util.concurrent.Executors;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** Locks that nobody waits for, which only a look at the heap finds, and one whose owner ended. */
final class HeldLocks {
    private static final Lock IN_STATIC = new ReentrantLock();
    private static final Lock[] IN_ARRAY = {new ReentrantReadWriteLock().writeLock()};
    private static final Lock RELEASED = new ReentrantLock();

    static void start() throws Exception {
        Stage.run("holds-three", WAITING, () -> {
            Lock inLocal = new ReentrantLock(true);
            inLocal.lock();
            IN_STATIC.lock();
            IN_ARRAY[0].lock();
            Stage.parkForever();
            inLocal.unlock();
        });
        Stage.run("holds-in-compiled-frame", WAITING, () -> {
            Gate gate = new Gate(Gate.C2_CALLS);
            while (true) {
                guarded(gate);
            }
        });
        // On Java 8, newSingleThreadExecutor() gives a wrapper that may be finalized, and shut down, mid-call.
        Executors.newFixedThreadPool(1, task -> new Thread(task, "pool-worker")).execute(Stage::parkForever);

        // The copy that the collection leaves behind still names an owner.
        RELEASED.lock();
        System.gc();
        RELEASED.unlock();

        Lock abandoned = new ReentrantLock();
        Thread careless = new Thread(abandoned::lock, "careless");
        careless.start();
        careless.join();
        Stage.run("behind-ended-owner", WAITING, abandoned::lock);
    }

    private static void guarded(Gate gate) {
        Lock lock = new ReentrantLock();
        lock.lock();
        try {
            gate.run();
        } finally {
            lock.unlock();
        }
    }
}
