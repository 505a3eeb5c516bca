package scenarios;

import static java.lang.Thread.State.BLOCKED;
import static java.lang.Thread.State.TIMED_WAITING;
import static java.lang.Thread.State.WAITING;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** Cycles through both monitors and java.util.concurrent locks. */
final class MixedDeadlocks {
    static final class Cache {}

    static void start() throws Exception {
        ring("pair", false, new Cache(), new ReentrantLock());
        Object shared = new Cache();
        ring("trio", false, shared, new ReentrantLock(true), new ReentrantReadWriteLock().writeLock());
        ring("impatient", true, new Cache(), new ReentrantLock());

        Lock outer = new ReentrantLock();
        Stage.run("behind-trio", BLOCKED, () -> holding(outer, () -> holding(shared, () -> {})));
        Stage.run("far-behind-trio", WAITING, outer::lock);
    }

    /** Thread i holds lock i and wants the next. */
    private static void ring(String name, boolean timed, Object... locks) throws Exception {
        CountDownLatch allHold = new CountDownLatch(locks.length);
        for (int i = 0; i < locks.length; i++) {
            Object held = locks[i];
            Object wanted = locks[(i + 1) % locks.length];
            boolean parks = wanted instanceof Lock;
            Thread.State state = !parks ? BLOCKED : timed ? TIMED_WAITING : WAITING;
            Stage.launch(name + "-" + i, state, () -> holding(held, () -> {
                allHold.countDown();
                allHold.await();
                if (parks && timed) {
                    ((Lock) wanted).tryLock(1, TimeUnit.HOURS);
                } else {
                    holding(wanted, () -> {});
                }
            }));
        }
        allHold.await();
    }

    private static void holding(Object lock, Stage.Part part) throws Exception {
        if (lock instanceof Lock) {
            ((Lock) lock).lock();
            part.play();
        } else {
            synchronized (lock) {
                part.play();
            }
        }
    }
}
