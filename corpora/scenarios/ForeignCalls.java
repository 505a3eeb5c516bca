package scenarios;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.util.Optional;

/** Java calls C, which calls Java, through java.lang.foreign. It is all by reflection. */
final class ForeignCalls {
    static void start() throws Throwable {
        Class.forName("scenarios.Faults");
        Object linker = call("Linker", "nativeLinker", null);
        Object noOptions = Array.newInstance(type("Linker$Option"), 0);
        Object symbols = call("SymbolLookup", "loaderLookup", null);
        Object function = ((Optional<?>) call("SymbolLookup", "find", symbols, "callTwice")).get();
        MethodHandle callTwice = (MethodHandle) call("Linker", "downcallHandle", linker, function,
                takingPointers(1), noOptions);
        MethodHandle target = MethodHandles.lookup()
                .findStatic(ForeignCalls.class, "calledBack", MethodType.methodType(void.class));
        Object callback = call("Linker", "upcallStub", linker, target, takingPointers(0),
                call("Arena", "global", null), noOptions);
        Stage.run("foreign", Thread.State.WAITING, () -> callOut(callTwice, callback));
    }

    private static void callOut(MethodHandle function, Object callback) {
        try {
            function.invoke(callback);
        } catch (Throwable failure) {
            throw new IllegalStateException(failure);
        }
    }

    private static void calledBack() {
        Stage.parkForever();
    }

    private static Object takingPointers(int count) throws Exception {
        Object[] layouts = (Object[]) Array.newInstance(type("MemoryLayout"), count);
        java.util.Arrays.fill(layouts, type("ValueLayout").getField("ADDRESS").get(null));
        return call("FunctionDescriptor", "ofVoid", null, (Object) layouts);
    }

    private static Class<?> type(String name) throws Exception {
        return Class.forName("java.lang.foreign." + name);
    }

    private static Object call(String type, String name, Object receiver, Object... arguments) throws Exception {
        for (Method method : type(type).getMethods()) {
            if (method.getName().equals(name) && method.getParameterCount() == arguments.length) {
                return method.invoke(receiver, arguments);
            }
        }
        throw new NoSuchMethodException(name);
    }
}
