package scenarios;

import static java.lang.Thread.State.RUNNABLE;
import static java.lang.Thread.State.WAITING;

import java.lang.reflect.Field;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * For JDK 21, where a virtual thread that sleeps sets its timer under its carrier's identity. A hook in that timer, such as
 * an agent adds, wants the lock of a virtual thread that has no carrier.
 */
final class BlockedCarriers {
    private static final ReentrantLock LOCK = new ReentrantLock();

    /** One of the two carriers is blocked in a task that is no virtual thread. */
    static final class OneBare {
        static void start() throws Exception {
            Thread holder = prepare();
            sleep("sleeper-0", 1);
            Field scheduler = virtualThreadField("DEFAULT_SCHEDULER");
            ((Executor) unsafe("getObject", scheduler.getDeclaringClass(), unsafe("staticFieldOffset", scheduler)))
                    .execute(() -> {
                        Stage.join("bare", WAITING);
                        LOCK.lock();
                    });
            Stage.await("the task", () -> LOCK.getQueueLength() == 2);
            LockSupport.unpark(holder);
        }
    }

    static void start() throws Exception {
        Thread holder = prepare();
        sleep("sleeper-0", 1);
        sleep("sleeper-1", 2);
        LockSupport.unpark(holder);
    }

    /** Returns the lock's holder, which is parked. */
    private static Thread prepare() throws Exception {
        Loom.useCarriers(2);
        Thread holder = Stage.reach(Loom.launch("holder", RUNNABLE, () -> {
            LOCK.lock();
            LockSupport.park();
        }), WAITING);
        Field timer = virtualThreadField("UNPARKER");
        unsafe("putObject", timer.getDeclaringClass(), unsafe("staticFieldOffset", timer), new ScheduledThreadPoolExecutor(1) {
            @Override
            public ScheduledFuture<?> schedule(Runnable task, long delay, TimeUnit unit) {
                hook();
                return super.schedule(task, delay, unit);
            }
        });
        return holder;
    }

    private static void hook() {
        LOCK.lock();
        LOCK.unlock();
    }

    // JVMTI waits for a thread that is in such a switch, so it is no actor.
    private static void sleep(String name, int queued) throws Exception {
        Thread thread = Loom.factory().newThread(() -> Stage.play(() -> Thread.sleep(Stage.HOUR_MILLIS)));
        thread.setName(name);
        thread.start();
        Stage.await(name, () -> LOCK.getQueueLength() == queued);
    }

    private static Field virtualThreadField(String name) throws Exception {
        return Class.forName("java.lang.VirtualThread").getDeclaredField(name);
    }

    private static Object unsafe(String name, Object... arguments) throws Exception {
        Field instance = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        return java.util.Arrays.stream(instance.getType().getMethods())
                .filter(method -> method.getName().equals(name)).findAny().get()
                .invoke(instance.get(null), arguments);
    }
}
