package scenarios;

/** Moves the scenario's objects after the record, while its threads stay where they are. */
final class Collector {
    private static final Object[][] LIVE = new Object[2000][];

    static void start(String command) throws Exception {
        switch (command) {
            case "collect":
                churn(4 * LIVE.length);
                System.gc();
                break;
            case "keep-collecting":
                repeat(() -> {
                    churn(LIVE.length / 4);
                    System.gc();
                });
                break;
            case "keep-allocating":
                repeat(() -> churn(LIVE.length));
                break;
            default:
                throw new IllegalArgumentException("no such command: " + command);
        }
    }

    private static int next;

    /** Replaces the oldest live objects, so that every collection has much to copy. */
    private static void churn(int rows) {
        for (int i = 0; i < rows; i++) {
            Object[] row = new Object[100];
            for (int j = 0; j < row.length; j++) {
                row[j] = j % 2 == 0 ? new Object() : new String(new char[] {'x'});
            }
            LIVE[next++ % LIVE.length] = row;
        }
    }

    private static void repeat(Runnable work) {
        new Thread(() -> {
            while (true) {
                work.run();
            }
        }, "collector").start();
    }
}
