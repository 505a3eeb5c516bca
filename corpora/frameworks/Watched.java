package scenarios;

import static org.junit.Assert.assertThrows;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.Test;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;

/** Tests that go wrong, or only seem to, under the watch command. The argument names one. */
public final class Watched {
    private static final List<Object> KEPT = new ArrayList<>();
    private static final long MILLIS = 1000 * Long.getLong("seconds", 3600);
    static volatile long sink;

    public static void main(String[] arguments) {
        boolean hasPassed = new JUnitCore().run(Request.method(Watched.class, arguments[0])).wasSuccessful();
        System.out.println(hasPassed ? "passed" : "failed");
        System.exit(hasPassed ? 0 : Integer.getInteger("status", 1));
    }

    @Test
    public void deadlocks() throws InterruptedException {
        Object first = new Object();
        Object second = new Object();
        CountDownLatch holding = new CountDownLatch(2);
        new Thread(() -> Stage.play(() -> lockBoth(second, first, holding)), "other").start();
        lockBoth(first, second, holding);
    }

    private static void lockBoth(Object outer, Object inner, CountDownLatch holding) throws InterruptedException {
        synchronized (outer) {
            holding.countDown();
            holding.await();
            synchronized (inner) {
                sink++;
            }
        }
    }

    @Test
    public void awaitsNobody() throws InterruptedException {
        new CountDownLatch(1).await();
    }

    @Test
    public void awaitsReply() throws Exception {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Socket client = new Socket(server.getInetAddress(), server.getLocalPort())) {
            sink = client.getInputStream().read();
        }
    }

    @Test
    public void faults() {
        Faults.decode();
    }

    @Test
    public void aborts() {
        Faults.validate();
    }

    @Test
    public void hoards() {
        fill(KEPT);
    }

    /** The interpreter takes a signal for each null, until this thread is no longer traced. */
    @Test
    public void takesSignalsAndHoards() {
        for (int i = 0; i < 20; i++) {
            allocateAndThrow();
        }
        hoards();
    }

    @Test
    public void gorges() {
        fill(new ArrayList<>());
    }

    @Test
    public void provokesError() {
        assertThrows(OutOfMemoryError.class, () -> fill(new ArrayList<>()));
        sleep(1200);
    }

    private static void fill(List<Object> list) {
        while (true) {
            list.add(new long[40_000]);
        }
    }

    @Test
    public void grows() {
        for (int i = 0; i < Integer.getInteger("mebibytes"); i++) {
            KEPT.add(ByteBuffer.allocateDirect(1 << 20));
            sleep(10);
        }
        sleeps();
    }

    @Test
    public void sleeps() {
        System.out.println("ready");
        sleep(MILLIS);
    }

    @Test
    public void computes() {
        for (long end = System.currentTimeMillis() + MILLIS; System.currentTimeMillis() < end; ) {
            sink = sink * 31 + 1;
        }
    }

    /** It takes the signals that a JVM sends itself, and prints a line for each round. */
    @Test
    public void churns() throws InterruptedException {
        for (long end = System.currentTimeMillis() + MILLIS; System.currentTimeMillis() < end; ) {
            round();
            System.out.println("round");
        }
    }

    @Test
    public void churnsForTimes() throws InterruptedException {
        for (int i = 0; i < Integer.getInteger("rounds"); i++) {
            round();
        }
    }

    private static void round() throws InterruptedException {
        Thread helper = new Thread(Watched::allocateAndThrow);
        helper.start();
        allocateAndThrow();
        helper.join();
    }

    private static void allocateAndThrow() {
        long[][] rows = new long[200][];
        for (int i = 0; i < 20_000; i++) {
            rows[i % 199] = new long[16];
            try {
                sink += rows[i % 200].length;
            } catch (NullPointerException expected) {
                sink--;
            }
        }
    }

    private static void sleep(long millis) {
        Stage.play(() -> Thread.sleep(millis));
    }
}
