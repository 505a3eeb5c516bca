package scenarios;

import static java.lang.Thread.State.BLOCKED;
import static java.lang.Thread.State.RUNNABLE;
import static java.lang.Thread.State.TIMED_WAITING;
import static java.lang.Thread.State.WAITING;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** One thread in each state that JVMTI tells apart. Nothing here is a deadlock. */
final class States {
    static final class Mailbox {}

    static final class Blocker {}

    /** Its fields must not be taken for Thread's. */
    static final class Impostor extends Thread {
        final String name = "not my name";
        final int priority = 77;
        final long tid = -5;

        @Override
        public void run() {
            Stage.parkForever();
        }
    }

    static void start() throws Exception {
        ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Stage.run("accepting", RUNNABLE, server::accept);
        Stage.run("in-native", RUNNABLE, Natives::stayInNative);
        Stage.run("sleeping", TIMED_WAITING, () -> Thread.sleep(Stage.HOUR_MILLIS));
        Stage.run("waiting", WAITING, () -> waitOn(Stage.share(new Mailbox()), 0));
        Stage.run("waiting-timed", TIMED_WAITING, () -> waitOn(new Mailbox(), Stage.HOUR_MILLIS));
        Stage.run("parked", WAITING, () -> LockSupport.park(new Blocker()));
        Stage.run("parked-timed", TIMED_WAITING, () -> LockSupport.parkNanos(new Blocker(), Stage.HOUR_NANOS));
        Stage.run("parked-on-nothing", WAITING, Stage::parkForever);
        Stage.run("on-latch", WAITING, Stage.share(new CountDownLatch(1))::await);
        Natives.suspend(Stage.run("suspended", WAITING, Stage::parkForever));

        notifiedButNotEntered();
        contention();
        names();
    }

    private static void waitOn(Object mailbox, long millis) throws InterruptedException {
        synchronized (mailbox) {
            mailbox.wait(millis);
        }
    }

    private static void notifiedButNotEntered() throws Exception {
        Mailbox mailbox = new Mailbox();
        Thread notified = Stage.launch("notified", BLOCKED, () -> waitOn(mailbox, 0));
        Stage.await("the first waiter", () -> notified.getState() == WAITING);
        Stage.run("not-notified", WAITING, () -> waitOn(mailbox, 0));
        Stage.run("notifier", WAITING, () -> {
            synchronized (mailbox) {
                mailbox.notify();
                Stage.parkForever();
            }
        });
    }

    private static void contention() throws Exception {
        Stage.run("class-holder", WAITING, States::holdClass);
        Stage.run("blocked", BLOCKED, States::holdClass);
        Stage.run("blocked-too", BLOCKED, States::holdClass);
        Stage.run("interrupted", BLOCKED, States::holdClass).interrupt();

        ReentrantLock lock = new ReentrantLock();
        Stage.run("lock-holder", WAITING, () -> {
            lock.lock();
            Stage.parkForever();
        });
        Stage.run("lock-waiter", WAITING, lock::lock);

        Object entered = new Object();
        Stage.run("jni-holder", WAITING, () -> {
            Natives.enterMonitor(entered);
            Stage.parkForever();
        });
        Stage.run("behind-jni-holder", BLOCKED, () -> waitOn(entered, 0));

        Stage.run("thin-holder", WAITING, () -> {
            Object outer = new Mailbox();
            int[][] inner = new int[1][];
            synchronized (outer) {
                synchronized (inner) {
                    synchronized (outer) {
                        Stage.parkForever();
                    }
                }
            }
        });
    }

    private static synchronized void holdClass() {
        Stage.parkForever();
    }

    private static void names() throws Exception {
        Stage.run("café", WAITING, Stage::parkForever);
        Stage.run("поток-线程-خيط-🧵", WAITING, States::größe𐐀);
        Stage.run("quote\" escape\u001b[31m bell\u0007", WAITING, Stage::parkForever);
        Thread impostor = new Impostor();
        impostor.setName("impostor");
        Stage.enter(new Stage.Actor(), impostor, WAITING);
    }

    private static void größe𐐀() {
        Stage.parkForever();
    }

    /** The JDK's own writer of JSON fails on them. */
    static void dropControlCharacters() {
        for (Stage.Actor actor : Stage.ACTORS) {
            if (actor.thread.getName().startsWith("quote")) {
                actor.thread.setName("quote\"");
            }
        }
    }
}
