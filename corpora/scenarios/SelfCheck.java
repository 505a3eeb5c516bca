package scenarios;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;

/** Busy threads that end the JVM if anything from outside changes what they compute or receive. */
final class SelfCheck {
    static final class Cell {
        long value = 3;
    }

    private static final int CHECKS = 5;
    private static final AtomicLongArray ROUNDS = new AtomicLongArray(CHECKS);
    private static int started;

    static void start() throws Exception {
        double expected = compute();
        repeat("computes", () -> require(compute() == expected, "a result has changed"));
        repeat("faults", SelfCheck::takeNullFaults);
        repeat("signals", () -> require(Natives.takesOwnSignal(), "a signal was lost"));
        repeat("starts-threads", SelfCheck::startThreads);
        ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Socket client = new Socket(server.getInetAddress(), server.getLocalPort());
        Socket accepted = server.accept();
        repeat("sleeps-and-reads", () -> sleepAndRead(client, accepted));
    }

    /** Returns once each check has passed again. */
    static void verify() throws Exception {
        for (int i = 0; i < CHECKS; i++) {
            int check = i;
            long before = ROUNDS.get(check);
            Stage.await("check " + check, () -> ROUNDS.get(check) > before + 1);
        }
    }

    private static void repeat(String name, Stage.Part check) {
        int index = started++;
        new Thread(() -> Stage.play(() -> {
            while (true) {
                check.play();
                // The rests leave a processor to whatever takes the captures.
                if (ROUNDS.incrementAndGet(index) % 40 == 0) {
                    Thread.sleep(1);
                }
            }
        }), name).start();
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalStateException(otherwise);
        }
    }

    /** Keeps values in both kinds of register, and makes garbage. */
    private static double compute() {
        long whole = 1;
        double fraction = 1;
        for (int i = 0; i < 300; i++) {
            whole = whole * 6364136223846793005L + new Cell().value;
            fraction = Math.sqrt(fraction + (whole >>> 40));
        }
        return fraction;
    }

    /** The interpreter and C1 find each null by the SIGSEGV that it causes. */
    private static void takeNullFaults() {
        long sum = 0;
        for (Cell cell : new Cell[] {new Cell(), null, new Cell()}) {
            try {
                sum += cell.value;
            } catch (NullPointerException expected) {
                sum += 100;
            }
        }
        require(sum == 106, "a null was missed");
    }

    private static void startThreads() throws Exception {
        AtomicLong ran = new AtomicLong();
        Thread child = new Thread(ran::incrementAndGet);
        child.start();
        child.join();
        require(ran.get() == 1, "a thread did not run");
        Thread.sleep(1);
    }

    private static void sleepAndRead(Socket client, Socket accepted) throws Exception {
        new Thread(() -> Stage.play(() -> {
            long begin = System.nanoTime();
            Thread.sleep(20);
            require(System.nanoTime() - begin > 19_000_000, "a sleep was cut short");
            client.getOutputStream().write(42);
        })).start();
        require(accepted.getInputStream().read() == 42, "a read was cut short");
    }
}
