package scenarios;

import static java.lang.Thread.State.TIMED_WAITING;
import static java.lang.Thread.State.WAITING;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** Waits that look abandoned or deadlocked, and that a healthy program means to have. */
final class KeepAlive {
    static void start() throws Exception {
        Thread latch = Stage.run("latch", WAITING, KeepAlive::serve);
        Stage.run("joins-latch", WAITING, () -> latch.join());
        Stage.run("permit", WAITING, () -> new Semaphore(0).acquire(2));
        Stage.run("future", WAITING, () -> new CompletableFuture<Void>().join());
        Stage.run("self", WAITING, () -> Thread.currentThread().join());
        Stage.run("self-timed", TIMED_WAITING, () -> Thread.currentThread().join(Stage.HOUR_MILLIS));
        Stage.run("monitor", WAITING, KeepAlive::waitOnOwnObject);

        CountDownLatch weaklyHeld = new CountDownLatch(1);
        Natives.keepWeakly(weaklyHeld);
        Stage.run("jni-weak", WAITING, () -> weaklyHeld.await());

        ScheduledExecutorService leases = Executors.newScheduledThreadPool(2);
        Future<?> lease = leases.submit(waitingTask("lease"));
        leases.schedule(() -> lease.cancel(true), 1, TimeUnit.HOURS);
        awaitActor("lease");

        Lock lock = new ReentrantLock();
        lockInPool("confined", lock).schedule(lock::unlock, 1, TimeUnit.HOURS);
        Stage.run("next", WAITING, () -> lock.lock());
    }

    /** From here on main takes no more commands. */
    static void joinMain() throws Exception {
        Thread main = Thread.currentThread();
        new Thread(() -> Stage.play(() -> {
            Stage.reach(main, WAITING);
            System.out.println("ok");
            System.in.read();
            Runtime.getRuntime().halt(1);
        })).start();
        Thread.currentThread().join();
    }

    private static void serve() throws InterruptedException {
        new CountDownLatch(1).await();
    }

    private static void waitOnOwnObject() {
        while (true) {
            try {
                Object monitor = new Object();
                synchronized (monitor) {
                    monitor.wait(0);
                }
            } catch (InterruptedException interruption) {
                interruption.printStackTrace();
            }
        }
    }

    /** Waits on a latch that it has handed to other code, and that nothing else refers to any more. */
    private static void awaitPart() throws InterruptedException {
        CountDownLatch done = new CountDownLatch(1);
        forget(done);
        done.await();
    }

    private static void forget(CountDownLatch done) {}

    private static Runnable waitingTask(String name) {
        return () -> Stage.play(() -> {
            Stage.join(name, WAITING);
            awaitPart();
        });
    }

    private static void awaitActor(String name) throws Exception {
        Stage.await(name, () -> Stage.ACTORS.stream().anyMatch(actor -> actor.thread.getName().equals(name)));
    }

    private static ScheduledExecutorService lockInPool(String name, Lock lock) throws Exception {
        ScheduledExecutorService pool = Executors.newScheduledThreadPool(1);
        pool.submit(() -> {
            lock.lock();
            Stage.join(name, TIMED_WAITING);
        }).get();
        return pool;
    }

    /** Each is one step from a healthy wait above. */
    static final class Mistakes {
        static void start() throws Exception {
            Stage.run("handed-on", WAITING, KeepAlive::awaitPart);

            Object monitor = new Object();
            Stage.run("holds-lock", WAITING, () -> {
                synchronized (monitor) {
                    serve();
                }
            });
            Stage.run("wants-lock", Thread.State.BLOCKED, () -> TaskCycles.entering(monitor).run());

            Object other = new Object();
            Stage.run("self-holds-lock", WAITING, () -> {
                synchronized (other) {
                    Thread.currentThread().join();
                }
            });
            Stage.run("behind-self", Thread.State.BLOCKED, () -> TaskCycles.entering(other).run());

            Future<?> result = Executors.newFixedThreadPool(1).submit(waitingTask("awaited"));
            awaitActor("awaited");
            Stage.run("patient", TIMED_WAITING, () -> result.get(1, TimeUnit.HOURS));

            Lock lock = new ReentrantLock();
            lockInPool("periodic", lock).scheduleAtFixedRate(System::gc, 1, 1, TimeUnit.HOURS);
            Stage.run("next", WAITING, () -> lock.lock());
        }
    }

    /** One thread waits on an object, and another has parked with it as its blocker. */
    static final class SharedBlocker {
        static void start() throws Exception {
            Object blocker = Stage.share(new StringBuilder());
            Stage.run("waiter", WAITING, () -> {
                synchronized (blocker) {
                    blocker.wait();
                }
            });
            Stage.run("parker", WAITING, () -> {
                while (true) {
                    java.util.concurrent.locks.LockSupport.park(blocker);
                }
            });
        }
    }
}
