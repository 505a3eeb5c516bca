package scenarios;

import static java.lang.Thread.State.BLOCKED;
import static java.lang.Thread.State.TIMED_WAITING;
import static java.lang.Thread.State.WAITING;

import java.awt.EventQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionService;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.IntStream;

/** Cycles through futures and tasks that name no thread, and through the end of a wait. */
final class TaskCycles {
    /** Runs each task on a thread of its own, which is to come to rest in that state. */
    static Executor onThread(String name, Thread.State state) {
        return task -> Stage.launch(name, state, task::run);
    }

    static Runnable entering(Object monitor) {
        return () -> {
            synchronized (monitor) {
                monitor.hashCode();
            }
        };
    }

    interface UnderLock {
        void run(Runnable wantsLock) throws Exception;
    }

    static void holding(String name, Thread.State state, UnderLock body) throws Exception {
        Object monitor = new Object();
        Stage.run(name, state, () -> {
            synchronized (monitor) {
                body.run(entering(monitor));
            }
        });
    }

    static final class Totals {
        static final int SUM = IntStream.range(0, 64).parallel().map(n -> slowly(n)).sum();
    }

    /** The initialiser's own share of the stream must last until a worker has taken some. */
    private static int slowly(int n) {
        Stage.play(() -> Thread.sleep(10));
        return n;
    }

    static void start() throws Exception {
        System.setProperty("java.util.concurrent.ForkJoinPool.common.parallelism", "1");
        holding("chain", WAITING, wants -> CompletableFuture.runAsync(wants, onThread("chain-task", BLOCKED))
                .thenApply(done -> 1).thenCombine(CompletableFuture.completedFuture(2), Integer::sum).join());
        holding("all", WAITING, wants -> CompletableFuture.allOf(
                CompletableFuture.runAsync(Stage::parkForever, onThread("all-slow", WAITING)),
                CompletableFuture.runAsync(wants, onThread("all-task", BLOCKED))).get());
        holding("stage", WAITING, wants -> CompletableFuture.completedFuture(1)
                .thenRunAsync(wants, onThread("stage-task", BLOCKED)).join());
        holding("service", WAITING, wants -> {
            CompletionService<Object> service = new ExecutorCompletionService<>(onThread("service-task", BLOCKED));
            service.submit(wants, null);
            service.take();
        });
        holding("fork", WAITING, wants -> {
            CountDownLatch begun = new CountDownLatch(1);
            ForkJoinTask<?> task = new ForkJoinPool(1).submit(() -> {
                Stage.join("fork-task", BLOCKED);
                begun.countDown();
                wants.run();
            });
            begun.await();
            task.join();
        });
        Stage.run("totals", WAITING, () -> System.out.println(Totals.SUM));
        afterWait();
        afterAwait();
        starveForkJoin();
        starveService();
    }

    private static void afterWait() throws Exception {
        Object outer = new Object();
        Object inner = new Object();
        Stage.run("waiter", TIMED_WAITING, () -> {
            synchronized (outer) {
                synchronized (inner) {
                    inner.wait(Stage.HOUR_MILLIS);
                }
            }
        });
        Stage.run("notifier", BLOCKED, () -> {
            synchronized (inner) {
                entering(outer).run();
            }
        });
    }

    private static void afterAwait() throws Exception {
        ReentrantLock lock = new ReentrantLock();
        Condition ready = lock.newCondition();
        Object outer = new Object();
        Stage.run("awaiter", WAITING, () -> {
            synchronized (outer) {
                lock.lock();
                ready.await();
            }
        });
        Stage.run("signaller", BLOCKED, () -> {
            lock.lock();
            entering(outer).run();
        });
    }

    private static void starveForkJoin() throws Exception {
        ForkJoinPool pool = new ForkJoinPool(1);
        FutureTask<String> layout = new FutureTask<>(() -> "layout");
        CountDownLatch begun = new CountDownLatch(1);
        pool.execute(() -> Stage.play(() -> {
            Stage.join("fork-worker", WAITING);
            begun.countDown();
            layout.get();
        }));
        begun.await();
        pool.execute(layout);
    }

    private static void starveService() throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(1);
        CountDownLatch begun = new CountDownLatch(1);
        pool.execute(() -> Stage.play(() -> {
            Stage.join("service-worker", WAITING);
            begun.countDown();
            CompletionService<String> service = new ExecutorCompletionService<>(pool);
            service.submit(() -> "part");
            service.take();
        }));
        begun.await();
    }

    /** The event thread wants a lock, whose holders wait for an event that is running or queued. */
    static final class Awt {
        static void start() throws Exception {
            System.setProperty("java.awt.headless", "true");
            CountDownLatch begun = new CountDownLatch(1);
            holding("painter", WAITING, wants -> EventQueue.invokeAndWait(() -> {
                Stage.join("events", BLOCKED);
                begun.countDown();
                wants.run();
            }));
            begun.await();
            Stage.run("animator", WAITING, () -> EventQueue.invokeAndWait(() -> { }));
        }
    }

    /** In each of these, something else can still end the wait. */
    static final class NearMisses {
        static void start() throws Exception {
            holding("any", WAITING, wants -> CompletableFuture.anyOf(
                    CompletableFuture.runAsync(Stage::parkForever, onThread("any-slow", WAITING)),
                    CompletableFuture.runAsync(wants, onThread("any-task", BLOCKED))).join());
            holding("first", WAITING, wants -> {
                Executor[] next = {onThread("first-task", BLOCKED)};
                CompletionService<Object> service = new ExecutorCompletionService<>(task -> next[0].execute(task));
                service.submit(wants, null);
                next[0] = onThread("first-slow", WAITING);
                service.submit(Stage::parkForever, null);
                service.take();
            });
            if (Loom.RELEASE >= 9) {
                holding("timed", WAITING, wants -> {
                    CompletableFuture<Void> task = CompletableFuture.runAsync(wants, onThread("timed-task", BLOCKED));
                    CompletableFuture.class.getMethod("orTimeout", long.class, TimeUnit.class).invoke(task, 1L, TimeUnit.HOURS);
                    task.thenApply(done -> 1).join();
                });
            }
        }
    }

    /** A class's initialiser waits for a virtual thread, and that class's users have the only carrier. */
    static final class Virtual {
        static final class Fetch implements Runnable {
            private final Runnable task;

            Fetch(Runnable task) {
                this.task = task;
            }

            @Override
            public void run() {
                task.run();
            }
        }

        static final class Schema {
            static final String TEXT = fetch();
        }

        static String fetch() {
            FutureTask<String> task = new FutureTask<>(String::new);
            Stage.play(() -> {
                Thread fetcher = Loom.factory().newThread(new Fetch(task));
                fetcher.setName("fetch");
                fetcher.start();
                task.get();
            });
            return "";
        }

        static void start() throws Exception {
            Loom.useCarriers(1);
            // JDK 21 adds a carrier while a virtual thread reads a file, as it does to load a class.
            System.setProperty("jdk.virtualThreadScheduler.maxPoolSize", "1");
            Loom.run("schema", WAITING, () -> System.out.println(Schema.TEXT));
        }
    }
}
