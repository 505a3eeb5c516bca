package scenarios;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * As many threads as the property "threads" says, 20 to 60 frames deep, and as many megabytes of small
 * live objects as "megabytes" says. Each thread has a secret allocated right beside it.
 */
final class Crowd {
    static final class Node {
        Node next;
        long payload;
    }

    private static final int NODE_BYTES = 24;
    private static final Object[] SECRETS = new Object[Integer.getInteger("threads", 200)];
    private static final Node[] LISTS = new Node[Integer.getInteger("megabytes", 0)];
    private static final CountDownLatch ARRIVED = new CountDownLatch(SECRETS.length);

    static void start() throws Exception {
        for (int i = 0; i < SECRETS.length; i++) {
            int depth = 14 + i % 41;
            Thread thread = new Thread(() -> descend(depth, new ReentrantLock()), "crowd-" + i);
            // Made at run time, so that no class file has it.
            SECRETS[i] = new StringBuilder("terces-detnalp").reverse().toString().getBytes("UTF-8");
            thread.start();
        }
        for (int i = 0; i < LISTS.length; i++) {
            for (int bytes = 0; bytes < 1 << 20; bytes += NODE_BYTES) {
                Node node = new Node();
                node.next = LISTS[i];
                LISTS[i] = node;
            }
        }
        ARRIVED.await();
    }

    private static void descend(int depth, ReentrantLock lock) {
        if (depth > 0) {
            descend(depth - 1, lock);
            return;
        }
        lock.lock();
        synchronized (lock) {
            ARRIVED.countDown();
            while (true) {
                LockSupport.park();
            }
        }
    }
}
