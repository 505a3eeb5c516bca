package scenarios;

import static java.lang.Thread.State.WAITING;

import java.util.concurrent.locks.ReentrantLock;

/** A hook that cannot end, and threads that are no daemons. They matter once make-core says so. */
final class Lingering {
    private static final ReentrantLock JOURNAL = new ReentrantLock();
    private static final Thread HOOK = new Thread(Lingering::flush, "flush-hook");

    static void start() throws Exception {
        Thread writer = new Thread(Lingering::write, "writer");
        Stage.reach(Stage.enter(new Stage.Actor(), writer, WAITING), WAITING);
        Thread daemon = new Thread(Stage::parkForever, "daemon");
        daemon.setDaemon(true);
        Stage.enter(new Stage.Actor(), daemon, WAITING);
        StarvedPools.pool("forgotten", 1, WAITING).submit(() -> {}).get();
        Runtime.getRuntime().addShutdownHook(HOOK);
    }

    static void exit() throws Exception {
        Stage.reach(Stage.launch("quitter", WAITING, () -> System.exit(0)), WAITING);
        Stage.await("the hook", JOURNAL::hasQueuedThreads);
        Stage.settle();
    }

    private static void write() {
        JOURNAL.lock();
        Stage.parkForever();
    }

    private static void flush() {
        JOURNAL.lock();
    }
}
