package scenarios;

import static java.lang.Thread.State.BLOCKED;
import static java.lang.Thread.State.RUNNABLE;
import static java.lang.Thread.State.TIMED_WAITING;
import static java.lang.Thread.State.WAITING;

import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** Virtual threads in every state, mounted and not, and in each of the JDK's containers. */
final class VirtualThreads {
    static final class Token {}

    static final class Initializer {
        static {
            Stage.parkForever();
        }
    }

    private static final Object TOKEN = new Token();
    static ExecutorService executor;
    static int sink;

    static void start() throws Exception {
        Loom.useCarriers(16);
        unmounted();
        usingMonitors();
        pinned();
        inContainers();
        Loom.factory().newThread(() -> {}).start();
    }

    private static void unmounted() throws Exception {
        Loom.run("parked", WAITING, Stage::parkForever);
        Loom.run("", WAITING, Stage::parkForever);
        Loom.run("sleeping", TIMED_WAITING, () -> Thread.sleep(Stage.HOUR_MILLIS));
        Loom.run("timed", TIMED_WAITING, () -> LockSupport.parkNanos(TOKEN, Stage.HOUR_NANOS));
        ReentrantLock lock = new ReentrantLock();
        Loom.run("lock-holder", WAITING, () -> {
            lock.lock();
            Stage.parkForever();
        });
        Loom.run("lock-waiter", WAITING, lock::lock);
        Natives.suspend(Loom.run("suspended", WAITING, Stage::parkForever));
        for (int calls : new int[] {Gate.C1_CALLS, Gate.C2_CALLS}) {
            Gate gate = new Gate(calls);
            Loom.run("compiled-" + calls, WAITING, () -> {
                while (true) {
                    outer(gate, 1, 2, 3, 4, 5, 6, 7);
                }
            });
        }
        // A chunk that a collection has seen is never added to.
        Loom.run("many-chunks", WAITING, () -> descend(300, Stage::parkForever));
    }

    /** So many arguments that some are passed on the stack. */
    private static void outer(Gate gate, long a, long b, long c, long d, long e, long f, long g) {
        sink += (int) (a + b + c);
        inner(gate);
        sink += (int) (d + e + f + g);
    }

    private static void inner(Gate gate) {
        sink++;
        gate.run();
        sink--;
    }

    private static int descend(int depth, Runnable bottom) {
        if (depth % 100 == 0) {
            Thread self = Thread.currentThread();
            new Thread(() -> Stage.play(() -> {
                Stage.reach(self, TIMED_WAITING);
                System.gc();
                LockSupport.unpark(self);
            })).start();
            LockSupport.parkNanos(Stage.HOUR_NANOS);
        }
        if (depth == 0) {
            bottom.run();
        }
        if (depth % 2 == 0) {
            return descend(depth - 1, bottom) + 1;
        }
        return descend(depth - 1, bottom) + 2;
    }

    private static void usingMonitors() throws Exception {
        Loom.run("monitor-holder", WAITING, () -> {
            synchronized (TOKEN) {
                Stage.parkForever();
            }
        });
        Stage.Part enter = () -> {
            synchronized (TOKEN) {
                sink++;
            }
        };
        Loom.run("monitor-blocked", BLOCKED, enter);
        Loom.run("interrupted", BLOCKED, enter).interrupt();
        for (long millis : new long[] {0, Stage.HOUR_MILLIS}) {
            Loom.run("in-wait-" + millis, millis == 0 ? WAITING : TIMED_WAITING, () -> {
                Object mailbox = Stage.share(new Token());
                synchronized (mailbox) {
                    mailbox.wait(millis);
                }
            });
        }
    }

    private static void pinned() throws Exception {
        Thread inNative = Loom.launch("in-native", RUNNABLE, Natives::stayInNative);
        Stage.await("native code", () -> (Natives.state(inNative) & 0x400000) != 0);
        Loom.run("under-native", WAITING, () -> Natives.callBack(Stage::parkForever));
        Loom.run("initialising", WAITING, Initializer::new);
        // Only its newest frames are thawed.
        Loom.run("part-frozen", WAITING, () -> descend(150, () -> Natives.callBack(Stage::parkForever)));
    }

    private static void inContainers() throws Exception {
        Semaphore joined = new Semaphore(0);
        executor = Loom.executor();
        executor.submit(() -> rest("in-executor", joined));
        Loom.launch("scope-owner", WAITING, () -> {
            Class<?> type = Class.forName("java.util.concurrent.StructuredTaskScope");
            Object scope = type.isInterface()
                    ? type.getMethod("open").invoke(null)
                    : type.getConstructor().newInstance();
            Callable<Object> task = () -> rest("in-scope", joined);
            type.getMethod("fork", Callable.class).invoke(scope, task);
            type.getMethod("join").invoke(scope);
        });
        joined.acquire(2);
    }

    private static Object rest(String name, Semaphore joined) {
        Stage.join(name, WAITING);
        joined.release();
        Stage.parkForever();
        return null;
    }
}
