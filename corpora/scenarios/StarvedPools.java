package scenarios;

import static java.lang.Thread.State.TIMED_WAITING;
import static java.lang.Thread.State.WAITING;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Pools whose workers all wait for tasks in the pool's own queue. */
final class StarvedPools {
    static void start() throws Exception {
        ExecutorService orders = pool("orders", 3, WAITING);
        Cast cast = new Cast();
        for (int i = 0; i < 3; i++) {
            Future<?> order = orders.submit(() -> {
                cast.meet();
                return orders.submit(() -> "price").get();
            });
            Stage.launch("customer-" + i, WAITING, order::get);
        }
        cast.release(3);

        ExecutorService async = pool("async", 1, WAITING);
        async.execute(() -> CompletableFuture.supplyAsync(() -> "price", async).join());

        ExecutorService patient = pool("patient", 1, TIMED_WAITING);
        patient.submit(() -> patient.submit(() -> "price").get(1, TimeUnit.HOURS));
    }

    /** Its workers are actors, which come to rest in the given state. */
    static ExecutorService pool(String name, int size, Thread.State state) {
        AtomicInteger count = new AtomicInteger();
        return Executors.newFixedThreadPool(size, worker ->
                Stage.cast(new Stage.Actor(),
                        new Thread(() -> Stage.play(worker::run), name + "-" + count.getAndIncrement()), state));
    }
}
