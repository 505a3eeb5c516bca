package scenarios;

import java.util.concurrent.locks.LockSupport;

/** Known numbers of objects, and one with a field of every type, on which a thread is parked. */
final class Inventory {
    static class Item {
        int shared = 1;
    }

    static final class Crate extends Item {
        long weight;
        Item content = new Item();
    }

    static final class Sample extends Item {
        static int made = 42;
        static String label = "samples";

        int shared = 2;
        boolean flag = true;
        byte small = -3;
        short medium = -300;
        char letter = 'é';
        long large = -9_000_000_001L;
        float ratio = 0.5f;
        double precise = -2.25;
        String text = "grüße\u001b[0m 🙂";
        Object nothing;
        Sample self = this;
        Class<?> type = Sample.class;
        short[] numbers = new short[30];
        Object[] things = {"first", null, new int[][] {{7}}};
    }

    private static final Crate[] CRATES = new Crate[1234];
    /** Larger than a region of G1. */
    private static final Item[] SHELF = new Item[600_000];

    static void start() throws Exception {
        for (int i = 0; i < CRATES.length; i++) {
            CRATES[i] = new Crate();
            // A hash makes some VMs' objects grow when they move.
            CRATES[i].weight = i % 2 == 0 ? System.identityHashCode(CRATES[i]) + new int[i].hashCode() : 0;
        }
        SHELF[0] = CRATES[0];
        Sample sample = new Sample();
        sample.numbers[1] = -1;
        Stage.launch("keeper", Thread.State.WAITING, () -> {
            while (true) {
                LockSupport.park(sample);
            }
        });
    }
}
