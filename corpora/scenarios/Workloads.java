package scenarios;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.atomic.AtomicInteger;

/** Pairs of workloads that look alike in one dump, though only one of each pair gets anywhere. */
final class Workloads {
    private static final int WORKERS = 3;
    private static volatile int stage;
    private static volatile int reached;
    static volatile long sink;

    /** Each worker waits for a reply that never comes, while more tasks arrive. */
    static final class StuckPool {
        private static final ExecutorService POOL = pool("stuck");
        private static final CountDownLatch REPLY = Stage.share(new CountDownLatch(1));

        static void start() {
            submitMore();
        }

        static void submitMore() {
            for (int i = 0; i < 200; i++) {
                POOL.execute(() -> Stage.play(REPLY::await));
            }
        }
    }

    /** Each worker is nearly always at one line and on one object, but for another task each time. */
    static final class BatchPool {
        static void start() {
            ExecutorService pool = pool("batch");
            SynchronousQueue<Object> replies = Stage.share(new SynchronousQueue<>(true));
            for (int i = 0; i < 50_000; i++) {
                pool.execute(() -> Stage.play(() -> {
                    replies.take();
                    burn(1_000_000);
                }));
            }
            new Thread(() -> Stage.play(() -> {
                while (true) {
                    replies.put("reply");
                    Thread.sleep(15);
                }
            }), "backend").start();
        }
    }

    static final class Spinner {
        static void start() {
            new Thread(Spinner::spin, "spinner").start();
        }

        private static void spin() {
            while (stage >= 0) {
                sink++;
            }
        }
    }

    /** Its loop calls the JDK. */
    static final class Formatter {
        private static Thread thread;

        static void start() throws Exception {
            thread = new Thread(() -> {
                while (true) {
                    sink += Long.toString(sink).length();
                }
            }, "formatter");
            thread.start();
            runOn();
        }

        /** Returns once the thread has had another fifth of a second of CPU time. */
        static void runOn() throws Exception {
            java.lang.management.ThreadMXBean times = java.lang.management.ManagementFactory.getThreadMXBean();
            long end = times.getThreadCpuTime(thread.getId()) + 200_000_000;
            Stage.await("the formatter", () -> times.getThreadCpuTime(thread.getId()) > end);
        }
    }

    /** Burns as much, but goes on to its next stage at each advance(). */
    static final class Worker {
        static void start() {
            new Thread(() -> {
                while (true) {
                    parse();
                    write();
                }
            }, "worker").start();
        }

        static void advance() throws Exception {
            int next = ++stage;
            Stage.await("the worker", () -> reached == next);
        }

        private static void parse() {
            for (int mine = reached = stage; stage == mine; ) {
                sink++;
            }
        }

        private static void write() {
            for (int mine = reached = stage; stage == mine; ) {
                sink--;
            }
        }
    }

    private static ExecutorService pool(String name) {
        AtomicInteger count = new AtomicInteger();
        return Executors.newFixedThreadPool(WORKERS, task -> new Thread(task, name + "-" + count.getAndIncrement()));
    }

    private static void burn(long nanos) {
        for (long end = System.nanoTime() + nanos; System.nanoTime() < end; ) {
            sink++;
        }
    }
}
