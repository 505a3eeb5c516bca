package scenarios;

import java.util.ArrayList;
import java.util.List;

/** Exceptions that the program survives, for which OpenJ9 can be told to write its dumps. */
final class Mishaps {
    static final class Cart {
        final byte[] items = new byte[200];
    }

    private static final List<Cart> CARTS = new ArrayList<>();

    static void start() {
    }

    static void overflow() throws Exception {
        survive(() -> recurse(0));
    }

    static void refuse() throws Exception {
        survive(Mishaps::check);
    }

    static void fillHeap() throws Exception {
        survive(() -> {
            while (true) {
                CARTS.add(new Cart());
            }
        });
    }

    private static int recurse(int depth) {
        return recurse(depth + 1) + recurse(depth + 2);
    }

    private static void check() {
        throw new IllegalStateException("out of stock");
    }

    private static void survive(Runnable mishap) throws Exception {
        Thread thread = new Thread(() -> {
            try {
                mishap.run();
            } catch (Throwable expected) {
                CARTS.clear();
                System.gc();
            }
        }, "unlucky");
        thread.start();
        thread.join();
    }
}
