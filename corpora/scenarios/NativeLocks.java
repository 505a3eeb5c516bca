package scenarios;

import static java.lang.Thread.State.BLOCKED;
import static java.lang.Thread.State.RUNNABLE;
import static java.lang.Thread.State.WAITING;

/** Deadlocks through pthread mutexes, and waits for them that are none. */
final class NativeLocks {
    static final class Session {}

    static int sink;

    static void start() throws Exception {
        withMonitor("", 0, () -> Faults.lock(0));
        withMonitor("timed-", 1, () -> Faults.lockPatiently(1));
        Stage.launch("profiled", RUNNABLE, Faults::beProfiled);
        Stage.launch("with-native-thread", RUNNABLE, () -> {
            Faults.lock(2);
            Faults.lockOnNativeThread(3, 2);
            Faults.lock(3);
        });
        Stage.run("slow-holder", WAITING, () -> {
            Faults.lock(4);
            Stage.parkForever();
        });
        Stage.launch("behind-slow-holder", RUNNABLE, () -> Faults.lock(4));
    }

    private static void withMonitor(String prefix, int mutex, Runnable lock) throws Exception {
        Object session = new Session();
        Cast cast = new Cast();
        Stage.launch(prefix + "mutex-first", BLOCKED, () -> {
            Faults.lock(mutex);
            cast.meet();
            synchronized (session) {
                sink++;
            }
        });
        Stage.launch(prefix + "monitor-first", RUNNABLE, () -> {
            synchronized (session) {
                cast.meet();
                lock.run();
            }
        });
        cast.release(2);
    }
}
