package scenarios;

/** Threads that stay in compiled code, and never call the VM. */
final class Spinning {
    private static final int THREADS = 4;
    static volatile int rounds;

    static void start() throws Exception {
        for (int i = 0; i < Gate.C2_CALLS; i++) {
            spin(1);
        }
        for (int i = 0; i < THREADS; i++) {
            new Thread(() -> spin(-1), "spinning-" + i).start();
        }
    }

    private static void spin(long times) {
        for (long i = 0; i != times; i++) {
            rounds = step(rounds);
        }
    }

    private static int step(int value) {
        return value * 31 + 7;
    }
}
