package scenarios;

/** A loop that C2 compiles without a safepoint poll, and a collection that waits for it. */
final class Stall {
    static volatile long sink;

    static void start() throws Exception {
        for (int i = 0; i < Gate.C2_CALLS; i++) {
            sink = spin(2);
        }
    }

    /** Once it has begun, the VM cannot answer, so it begins after a pause. */
    static void begin() {
        new Thread(() -> Stage.play(() -> {
            Thread.sleep(100);
            new Thread(() -> sink = spin(Integer.MAX_VALUE), "spinner").start();
            Thread.sleep(100);
            System.gc();
        }), "collection-requester").start();
    }

    private static long spin(int rounds) {
        long value = 1;
        for (int i = 1; i < rounds; i++) {
            value = (value * 6364136223846793005L + 1) % (i | 1) + Long.MAX_VALUE / (value | 1);
        }
        return value;
    }
}
