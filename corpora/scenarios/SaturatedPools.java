package scenarios;

import static java.lang.Thread.State.RUNNABLE;
import static java.lang.Thread.State.WAITING;

import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Pools whose workers are all busy while tasks queue. */
final class SaturatedPools {
    /** Pools with no task due, or with a worker to spare. */
    static final class NearMiss {
        static void start() throws Exception {
            fill(StarvedPools.pool("busy", 2, WAITING), 2, 0);
            ExecutorService roomy = StarvedPools.pool("roomy", 2, WAITING);
            roomy.submit(() -> {}).get();
            fill(roomy, 1, 0);
            fill(executor("direct", new SynchronousQueue<>()), 1, 0);
            fill(forkJoin("forks-busy", 2), 2, 0);

            ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
            timer.schedule(() -> {}, 1, TimeUnit.HOURS);
            fill(timer, 1, 0);
        }
    }

    /** A deadlock holds up one pool's only worker, and one of another's two. */
    static final class PartlyDeadlocked {
        static void start() throws Exception {
            Thread knot = Stage.run("knot", WAITING, () -> HiddenDeadlocks.stop(Thread.currentThread()));
            ExecutorService whole = StarvedPools.pool("whole", 1, WAITING);
            whole.execute(() -> Stage.play(knot::join));
            Stage.launch("awaits-whole", WAITING, whole.submit(() -> {})::get);

            ExecutorService half = StarvedPools.pool("half", 2, WAITING);
            half.execute(() -> Stage.play(knot::join));
            Stage.launch("awaits-running", WAITING, half.submit(SaturatedPools::work)::get);
            Thread waiter = Stage.launch("awaits-queued", WAITING, half.submit(() -> {})::get);
            Stage.launch("joins-waiter", WAITING, waiter::join);
        }
    }

    /** Its one worker is in a loop that has no way out. */
    static final class Spinning {
        static volatile long rounds;

        static void start() throws Exception {
            ExecutorService pool = Executors.newFixedThreadPool(1, worker -> new Thread(worker, "spinner"));
            pool.execute(Spinning::spin);
            pool.execute(Spinning::spin);
            Stage.await("the loop to be compiled", () -> rounds > 20_000_000);
        }

        private static void spin() {
            while (true) {
                rounds++;
            }
        }
    }

    /** Virtual threads take turns on two carriers, with as many queued as the property "queued" says. */
    static final class TakingTurns {
        static void start() throws Exception {
            Loom.useCarriers(2);
            for (int i = 0; i < 2 + Integer.getInteger("queued"); i++) {
                Loom.factory().newThread(TakingTurns::work).start();
            }
            STARTED.acquire(2);
        }

        private static void work() {
            STARTED.release();
            while (true) {
                for (long until = System.nanoTime() + 10_000_000_000L; System.nanoTime() < until; ) {
                    Spinning.rounds++;
                }
                Thread.yield();
            }
        }
    }

    private static final Semaphore STARTED = new Semaphore(0);

    static void start() throws Exception {
        ServerSocket backend = Sockets.listen(50);
        ExecutorService orders = StarvedPools.pool("orders", 3, RUNNABLE);
        for (int i = 0; i < 3 + 6; i++) {
            orders.execute(() -> Stage.play(() -> query(backend)));
        }
        STARTED.acquire(3);
        Stage.launch("customer", WAITING, orders.submit(() -> {})::get);
        fill(executor("ring", new ArrayBlockingQueue<>(10)), 1, 5);
        fill(executor("deque", new LinkedBlockingDeque<>()), 1, 4);
        fill(executor("ranked", new PriorityBlockingQueue<>(1, (a, b) -> 0)), 1, 3);
        fill(executor("transfer", new LinkedTransferQueue<>()), 1, 2);
        fill(forkJoin("forks", 2), 2, 6);
    }

    private static void query(ServerSocket backend) throws Exception {
        try (Socket socket = new Socket(backend.getInetAddress(), backend.getLocalPort())) {
            STARTED.release();
            socket.getInputStream().read();
        }
    }

    private static void work() {
        STARTED.release();
        Stage.parkForever();
    }

    private static void fill(ExecutorService pool, int running, int queued) throws InterruptedException {
        for (int i = 0; i < running + queued; i++) {
            pool.execute(SaturatedPools::work);
            STARTED.acquire(i < running ? 1 : 0);
        }
    }

    private static ExecutorService executor(String name, BlockingQueue<Runnable> queue) {
        return new ThreadPoolExecutor(1, name.equals("deque") ? 50 : 1, 1, TimeUnit.HOURS, queue,
                worker -> Stage.cast(new Stage.Actor(), new Thread(worker, name), WAITING));
    }

    private static ExecutorService forkJoin(String name, int size) {
        AtomicInteger count = new AtomicInteger();
        return new ForkJoinPool(size, pool -> {
            ForkJoinWorkerThread worker = ForkJoinPool.defaultForkJoinWorkerThreadFactory.newThread(pool);
            Stage.cast(new Stage.Actor(), worker, WAITING).setName(name + "-" + count.getAndIncrement());
            return worker;
        }, null, false);
    }
}
