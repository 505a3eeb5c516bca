package scenarios;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;

/** Dies when make-core says so, in the way that the property "crash" names. */
final class Crash {
    /** The interpreter only compares the field, but a compiler looks at the object. */
    static final class Poisoned {
        static final Object CONSTANT = new Object();

        static boolean isSet() {
            return CONSTANT != null;
        }
    }

    private static final MethodHandle PUT_LONG = unsafe("putLong", long.class, long.class);
    private static final MethodHandle COPY = unsafe("copyMemory", long.class, long.class, long.class);
    private static Stage.Part plan;
    static Object sink;

    static void start() throws Throwable {
        plan = planFor(System.getProperty("crash", "compiled"));
    }

    static void begin() {
        new Thread(() -> Stage.play(() -> {
            Thread.sleep(100);
            plan.play();
        }), "crasher").start();
    }

    private static Stage.Part planFor(String kind) throws Throwable {
        switch (kind) {
            case "jni":
                return Faults::decode;
            case "jni_other":
                return Faults::encode;
            case "jni_nested":
                return () -> Natives.callBack(() -> Natives.callBack(Faults::decode));
            case "jni_virtual":
                return () -> Loom.launch("virtual-crasher", Thread.State.RUNNABLE, Faults::decode).join();
            case "native_thread":
                return Faults::decodeOnNativeThread;
            case "abort":
                return Faults::validate;
            case "double_free":
                return Faults::release;
            case "killed":
                String pid = new java.io.File("/proc/self").getCanonicalFile().getName();
                // The child outlives the VM, or its end would wake the reaper thread during the dump.
                String command = "sleep 1.5; kill -SEGV " + pid + "; exec cat";
                return () -> new ProcessBuilder("sh", "-c", command).start();
            case "bad_pointer":
                return Faults::dispatch;
            case "illegal_instruction":
                return Faults::transform;
            case "division":
                return Faults::scale;
            case "raised":
                return Faults::verify;
            case "stack_overflow":
                return Faults::parse;
            case "unsafe":
                return () -> poke(0x18);
            case "compiled":
                long valid = (long) unsafe("allocateMemory", long.class).invokeExact(8L);
                for (int i = 0; i < Gate.C2_CALLS; i++) {
                    poke(valid);
                }
                return () -> poke(0x18);
            case "stub":
                long buffer = (long) unsafe("allocateMemory", long.class).invokeExact(8L);
                for (int i = 0; i < Gate.C2_CALLS; i++) {
                    copy(buffer, buffer + 5);
                }
                return () -> copy(buffer, 0x19);
            case "hook":
                Runtime.getRuntime().addShutdownHook(new Thread(Faults::decode, "crashing-hook"));
                return () -> System.exit(0);
            case "forked":
                return () -> {
                    Faults.validateInChild();
                    Runtime.getRuntime().halt(0);
                };
            case "compiler":
                return Crash::poisonCompiler;
            case "compilation":
                // Under OpenJ9's -Xjit:crashDuringCompile.
                return () -> {
                    while (Poisoned.isSet()) {
                        Thread.yield();
                    }
                };
            case "oom":
                return () -> sink = new long[1 << 28];
            case "vm_error":
                // Under -XX:AbortVMOnException.
                return () -> new java.util.Stack<Object>().pop();
            default:
                return (Stage.Part) Class.forName("scenarios." + kind).getDeclaredConstructor().newInstance();
        }
    }

    private static void poke(long address) {
        try {
            PUT_LONG.invokeExact(address, 1L);
        } catch (Throwable failure) {
            throw new IllegalStateException(failure);
        }
    }

    private static void copy(long from, long to) {
        try {
            COPY.invokeExact(from, to, 1 + (to & 1) * 2);
        } catch (Throwable failure) {
            throw new IllegalStateException(failure);
        }
    }

    private static void poisonCompiler() {
        try {
            Poisoned.isSet();
            long offset = (long) unsafe("staticFieldOffset", Field.class).invoke(Poisoned.class.getDeclaredField("CONSTANT"));
            unsafe("putInt", Object.class, long.class, int.class).invoke(Poisoned.class, offset, 0x1000);
            for (int i = 0; i < Gate.C2_CALLS; i++) {
                Poisoned.isSet();
            }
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
