package scenarios;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.ReentrantLock;

/** 100,000 virtual threads in three places. It uses no JVMTI, which changes how they mount. */
final class ManyVirtualThreads {
    private static final int THREADS = Integer.getInteger("threads", 100_000);
    private static final ReentrantLock LOCK = new ReentrantLock();
    private static final Semaphore CONNECTIONS = new Semaphore(0);
    static ExecutorService executor;

    static void start() throws Exception {
        LOCK.lock();
        executor = Loom.executor();
        Thread[] threads = new Thread[THREADS];
        CountDownLatch started = new CountDownLatch(THREADS);
        for (int i = 0; i < THREADS; i++) {
            int request = i;
            executor.submit(() -> {
                threads[request] = Thread.currentThread();
                started.countDown();
                return serve(request);
            });
        }
        started.await();
        for (Thread thread : threads) {
            Stage.await("a request", () -> thread.getState() != Thread.State.RUNNABLE);
        }
    }

    private static int serve(int request) throws InterruptedException {
        if (request % 10 == 0) {
            LOCK.lock();
        } else if (request % 10 < 4) {
            Thread.sleep(Stage.HOUR_MILLIS);
        } else {
            CONNECTIONS.acquire();
        }
        return request;
    }
}
