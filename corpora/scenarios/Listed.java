package scenarios;

import static java.lang.Thread.State.BLOCKED;
import static java.lang.Thread.State.WAITING;

import java.io.PrintWriter;
import java.lang.management.ManagementFactory;
import java.lang.management.MonitorInfo;
import java.lang.management.ThreadInfo;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.AbstractQueuedSynchronizer;

/** A healthy program, which on command hangs in ways that a thread dump can lose. */
final class Listed {
    static final class Config {
        static {
            CAST.meet();
            new Plugin();
        }
    }

    static final class Plugin {
        static {
            CAST.meet();
            new Config();
        }
    }

    @SuppressWarnings("serial")
    static final class Mutex extends AbstractQueuedSynchronizer {
        @Override
        protected boolean tryAcquire(int unused) {
            if (!compareAndSetState(0, 1)) {
                return false;
            }
            setExclusiveOwnerThread(Thread.currentThread());
            return true;
        }
    }

    private static final Cast CAST = new Cast();
    private static final ExecutorService POOL = Executors.newFixedThreadPool(2);
    static int sink;

    static void start() throws Exception {
        Stage.run("awaits-stop", WAITING, Stage.share(new CountDownLatch(1))::await);
    }

    static void fillPool() throws Exception {
        for (int i = 0; i < 2; i++) {
            POOL.submit(() -> sink++).get();
        }
    }

    /** Thread.dump_to_file lists a pool's threads last. */
    static void deadlockPool() throws Exception {
        Object[] locks = {new Object(), new Object()};
        for (int i = 0; i < 2; i++) {
            int own = i;
            POOL.execute(() -> {
                Stage.join("worker-" + own, BLOCKED);
                synchronized (locks[own]) {
                    CAST.meet();
                    synchronized (locks[1 - own]) {
                        sink++;
                    }
                }
            });
        }
        CAST.release(2);
        Stage.settle();
    }

    static void deadlockOwnLocks() throws Exception {
        Mutex[] locks = {new Mutex(), new Mutex()};
        for (int i = 0; i < 2; i++) {
            int own = i;
            Stage.launch("locker-" + own, WAITING, () -> {
                locks[own].acquire(1);
                CAST.meet();
                locks[1 - own].acquire(1);
            });
        }
        CAST.release(2);
        Stage.settle();
    }

    static void deadlockClasses() throws Exception {
        Stage.launch("init-config", Stage.AWAITING_CLASS, () -> new Config());
        Stage.launch("init-plugin", Stage.AWAITING_CLASS, () -> new Plugin());
        CAST.release(2);
        Stage.settle();
    }

    /** As ThreadInfo.toString has it, but with every frame. */
    static void writeBean() throws Exception {
        try (PrintWriter out = new PrintWriter("bean")) {
            for (ThreadInfo info : ManagementFactory.getThreadMXBean().dumpAllThreads(true, false)) {
                out.println(info.toString().split("\n")[0]);
                StackTraceElement[] frames = info.getStackTrace();
                for (int depth = 0; depth < frames.length; depth++) {
                    out.println("\tat " + frames[depth]);
                    for (MonitorInfo monitor : info.getLockedMonitors()) {
                        if (monitor.getLockedStackDepth() == depth) {
                            out.println("\t-  locked " + monitor);
                        }
                    }
                }
                out.println();
            }
        }
    }
}
