package scenarios;

import static java.lang.Thread.State.BLOCKED;

import java.util.concurrent.CountDownLatch;

/** The classic: two monitors taken in opposite orders, and threads stuck behind them. */
final class Deadlock {
    static final class Ledger {}

    static final class Audit {}

    static final Ledger LEDGER = new Ledger();
    private static final Audit AUDIT = new Audit();
    private static final CountDownLatch BOTH_HOLD = new CountDownLatch(2);
    static int entries;

    static void start() throws Exception {
        Thread transfer = Stage.launch("transfer", BLOCKED, Deadlock::transfer);
        Thread auditor = Stage.launch("auditor", BLOCKED, Deadlock::flush);
        Stage.await("the deadlock", () -> transfer.getState() == BLOCKED && auditor.getState() == BLOCKED);
        for (int i = 1; i <= 3; i++) {
            Stage.run("teller-" + i, BLOCKED, Deadlock::total);
        }
    }

    private static void transfer() throws InterruptedException {
        synchronized (LEDGER) {
            BOTH_HOLD.countDown();
            BOTH_HOLD.await();
            log();
        }
    }

    private static void log() {
        synchronized (AUDIT) {
            entries++;
        }
    }

    private static void flush() throws InterruptedException {
        synchronized (AUDIT) {
            BOTH_HOLD.countDown();
            BOTH_HOLD.await();
            total();
        }
    }

    private static void total() {
        synchronized (LEDGER) {
            entries--;
        }
    }
}
