package scenarios;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntUnaryOperator;

/** Allocates, locks, throws, copies and calls through every kind of dispatch. */
public final class BusyWork implements IntUnaryOperator {
    abstract static class Step implements IntUnaryOperator {
        abstract int twice(int value);
    }

    static final class Add extends Step {
        public int applyAsInt(int value) { return value + 3; }
        int twice(int value) { return applyAsInt(applyAsInt(value)); }
    }

    static final class Shift extends Step {
        public int applyAsInt(int value) { return value << 1; }
        int twice(int value) { return applyAsInt(value) << 1; }
    }

    static final class Root extends Step {
        public int applyAsInt(int value) { return (int) Math.log(Math.sqrt(value & 0xffff) + 1); }
        int twice(int value) { return (int) Math.sin(applyAsInt(value)); }
    }

    private final Step[] steps = {new Add(), new Shift(), new Root()};
    private final Object[] monitors = new Object[64];
    private final Object[] survivors = new Object[4096];
    private final ReentrantLock lock = new ReentrantLock();
    private int count;

    public BusyWork() {
        for (int i = 0; i < monitors.length; i++) {
            monitors[i] = new Object();
        }
    }

    @Override
    public int applyAsInt(int round) {
        return allocate(round) + dispatch(round) + lock(round) + fail(round) + fibonacci(8 + round % 3)
                + (int) System.nanoTime();
    }

    private int allocate(int round) {
        Map<String, int[]> map = new HashMap<>();
        for (int i = 0; i < 4; i++) {
            map.put(new StringBuilder("key").append(round + i).toString(), new int[16 + i].clone());
        }
        Object[] copy = new Object[64];
        System.arraycopy(monitors, 0, copy, 0, copy.length);
        survivors[round & 4095] = round % 2 == 0 ? map : copy;
        return map.size();
    }

    private int dispatch(int round) {
        int value = round;
        for (int i = 0; i < 12; i++) {
            IntUnaryOperator throughInterface = steps[(round + i) % 3 & 3];
            value = steps[i % 3].twice(throughInterface.applyAsInt(value));
        }
        return value;
    }

    private int lock(int round) {
        synchronized (monitors[round & 63]) {
            count++;
        }
        if (lock.tryLock()) {
            try {
                count--;
            } finally {
                lock.unlock();
            }
        }
        return count;
    }

    private int fail(int round) {
        try {
            return throwFrom(4, round);
        } catch (IllegalStateException | ArithmeticException expected) {
            return 0;
        }
    }

    private int throwFrom(int depth, int round) {
        if (depth > 0) {
            return throwFrom(depth - 1, round) + 1;
        }
        if (round % 32 == 0) {
            throw new IllegalStateException();
        }
        return 100 / (round % 61);
    }

    private static int fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }
}
