package scenarios;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Measures how long the program is kept from running. */
final class Stopwatch {
    private static final long TICK_NANOS = 100_000;
    private static final AtomicLong LONGEST = new AtomicLong();

    static void start() {
        new Thread(() -> {
            for (long last = System.nanoTime(); ; ) {
                LockSupport.parkNanos(TICK_NANOS);
                long now = System.nanoTime();
                LONGEST.accumulateAndGet(now - last, Math::max);
                last = now;
            }
        }, "stopwatch").start();
    }

    /** Prints the longest gap between two ticks since the last call, in microseconds. */
    static void report() throws Exception {
        Thread.sleep(20);
        System.out.println(LONGEST.getAndSet(0) / 1000);
    }
}
