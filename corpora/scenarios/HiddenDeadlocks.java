package scenarios;

import static java.lang.Thread.State.BLOCKED;
import static java.lang.Thread.State.TIMED_WAITING;
import static java.lang.Thread.State.WAITING;

import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** Cycles that the VM's own search for deadlocks does not see. */
final class HiddenDeadlocks {
    static final class Cache {}

    static final class Config {
        static {
            CLASSES.meet();
            new Plugin();
        }
    }

    static final class Plugin {
        static {
            CLASSES.meet();
            new Config();
        }
    }

    static final class Driver {
        static {
            synchronized (REGISTRY) {
                sink++;
            }
        }
    }

    private static final Cast CLASSES = new Cast();
    private static final Object REGISTRY = new Object();
    static int sink;

    static void start() throws Exception {
        classes();
        joins("", Stage::launch);
        futures("", Stage::launch);
        readWriteLocks("", Stage::launch);
        condition();
    }

    private static void classes() throws Exception {
        Stage.launch("init-config", Stage.AWAITING_CLASS, () -> new Config());
        Stage.launch("init-plugin", Stage.AWAITING_CLASS, () -> new Plugin());
        CLASSES.release(2);
        Stage.launch("needs-config", Stage.AWAITING_CLASS, () -> new Config());

        Stage.run("init-locker", WAITING, Stage.AWAITING_CLASS, () -> {
            synchronized (REGISTRY) {
                CLASSES.meet();
                new Driver();
            }
        });
        Stage.run("init-driver", BLOCKED, () -> new Driver());
        CLASSES.release(1);
    }

    static void joins(String prefix, Cast.Launcher launcher) throws Exception {
        Cast cast = new Cast();
        Thread[] threads = new Thread[4];
        for (int i = 0; i < threads.length; i++) {
            int other = i ^ 1;
            long millis = i == 3 ? Stage.HOUR_MILLIS : 0;
            String name = prefix + (i < 2 ? "join-" : "timed-join-") + i % 2;
            threads[i] = launcher.launch(name, millis == 0 ? WAITING : TIMED_WAITING, () -> {
                cast.meet();
                threads[other].join(millis);
            });
        }
        cast.release(threads.length);
        launcher.launch(prefix + "join-self", WAITING, () -> stop(Thread.currentThread()));
    }

    static void futures(String prefix, Cast.Launcher launcher) throws Exception {
        FutureTask<?>[] tasks = new FutureTask<?>[2];
        tasks[0] = new FutureTask<>(() -> tasks[1].get());
        tasks[1] = new FutureTask<>(() -> tasks[0].get());
        launcher.launch(prefix + "future-0", WAITING, tasks[0]::run);
        launcher.launch(prefix + "future-1", WAITING, tasks[1]::run);
    }

    static void readWriteLocks(String prefix, Cast.Launcher launcher) throws Exception {
        ReentrantReadWriteLock upgraded = new ReentrantReadWriteLock();
        launcher.launch(prefix + "upgrader", WAITING, () -> {
            upgraded.readLock().lock();
            upgraded.writeLock().lock();
        });

        ReentrantReadWriteLock lock = new ReentrantReadWriteLock();
        Object cache = new Cache();
        Cast cast = new Cast();
        // The lock itself names only its first reader.
        launcher.launch(prefix + "first-reader", WAITING, () -> {
            lock.readLock().lock();
            Stage.parkForever();
        });
        Stage.await("the first reader", () -> lock.getReadLockCount() == 1);
        launcher.launch(prefix + "reader", BLOCKED, () -> {
            lock.readLock().lock();
            cast.meet();
            synchronized (cache) {
                sink++;
            }
        });
        Stage.await("the second reader", () -> lock.getReadLockCount() == 2);
        launcher.launch(prefix + "writer", WAITING, () -> lock.writeLock().lock());
        Stage.await("the writer", () -> lock.getQueueLength() == 1);
        launcher.launch(prefix + "late-reader", WAITING, () -> {
            synchronized (cache) {
                lock.readLock().lock();
            }
        });
        Stage.await("the late reader", () -> lock.getQueueLength() == 2);
        cast.release(1);
    }

    private static void condition() throws Exception {
        ReentrantLock lock = new ReentrantLock();
        Condition filled = lock.newCondition();
        Object cache = new Cache();
        Stage.run("signalled", WAITING, () -> {
            synchronized (cache) {
                lock.lock();
                filled.await();
            }
        });
        Stage.run("signaller", BLOCKED, () -> {
            lock.lock();
            filled.signal();
            synchronized (cache) {
                sink++;
            }
        });
    }

    /** A worker that calls this for itself waits for its own end. */
    static void stop(Thread worker) throws InterruptedException {
        worker.join();
    }
}
