package scenarios;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;

/** A write to a bad address from compiled Java, which no safepoint describes. */
final class Crash {
    private static final MethodHandle PUT_LONG = unsafe("putLong", long.class, long.class);

    static void start() throws Throwable {
        long valid = (long) unsafe("allocateMemory", long.class).invokeExact(8L);
        for (int i = 0; i < Gate.C2_CALLS; i++) {
            poke(valid);
        }
    }

    static void begin() {
        new Thread(() -> Stage.play(() -> {
            Thread.sleep(100);
            poke(0x18);
        }), "crasher").start();
    }

    private static void poke(long address) {
        try {
            PUT_LONG.invokeExact(address, 1L);
        } catch (Throwable failure) {
            throw new IllegalStateException(failure);
        }
    }

    private static MethodHandle unsafe(String method, Class<?>... parameters) {
        try {
            Class<?> type = Class.forName("sun.misc.Unsafe");
            Field instance = type.getDeclaredField("theUnsafe");
            instance.setAccessible(true);
            return MethodHandles.lookup().unreflect(type.getMethod(method, parameters)).bindTo(instance.get(null));
        } catch (ReflectiveOperationException failure) {
            throw new IllegalStateException(failure);
        }
    }
}
