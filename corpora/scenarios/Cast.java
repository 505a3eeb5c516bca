package scenarios;

import java.util.concurrent.Semaphore;

/** Threads of one kind that do something, and go on only when all of them have. */
final class Cast {
    interface Launcher {
        Thread launch(String name, Thread.State state, Stage.Part part) throws Exception;
    }

    private final Semaphore arrived = new Semaphore(0);
    private final Semaphore released = new Semaphore(0);

    void meet() {
        arrived.release();
        released.acquireUninterruptibly();
    }

    void release(int threads) {
        arrived.acquireUninterruptibly(threads);
        released.release(threads);
        while (released.availablePermits() != 0) {
            Thread.yield();
        }
    }
}
