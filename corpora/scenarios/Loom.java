package scenarios;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;

/** Virtual threads, by reflection, so that one jar runs on every release. */
final class Loom {
    static final int RELEASE =
            Integer.parseInt(System.getProperty("java.specification.version").replace("1.8", "8"));
    /** From then on a virtual thread can unmount while it uses a monitor. */
    static final boolean MONITORS_PIN = RELEASE < 24;

    /** Counts only before the first virtual thread is made. */
    static void useCarriers(int count) {
        System.setProperty("jdk.virtualThreadScheduler.parallelism", String.valueOf(count));
    }

    static ThreadFactory factory() throws Exception {
        Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
        return (ThreadFactory) Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
    }

    static ExecutorService executor() throws Exception {
        return (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    }

    static boolean isVirtual(Thread thread) {
        return thread.getClass().getName().equals("java.lang.VirtualThread");
    }

    /** The name of its carrier, or null. */
    static String carrierOf(Thread thread) {
        String[] parts = thread.toString().split("@");
        return isVirtual(thread) && parts.length > 1 ? parts[1] : null;
    }

    static Thread launch(String name, Thread.State state, Stage.Part part) throws Exception {
        Thread thread = factory().newThread(() -> Stage.play(part));
        thread.setName(name);
        return Stage.enter(new Stage.Actor(), thread, state);
    }

    static Thread run(String name, Thread.State state, Stage.Part part) throws Exception {
        return Stage.reach(launch(name, state, part), state);
    }
}
