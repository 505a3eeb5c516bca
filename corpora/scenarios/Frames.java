package scenarios;

import static java.lang.Thread.State.BLOCKED;
import static java.lang.Thread.State.WAITING;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.function.Consumer;

/** Every kind of frame. The methods span several lines, so that a wrong bci shows. */
final class Frames {
    static class Shape {
        int sides() {
            return 0;
        }
    }

    /** Loading it breaks the compiler's assumption that sides() has one body. */
    static final class Square extends Shape {
        @Override
        int sides() {
            return 4;
        }
    }

    static final class Outer {}

    static final class Inner {}

    static final class Scratch {}

    private static final Object CONSTANT_LOCK = new Outer();
    private static final MethodHandle LEAF = findLeaf();
    static int sink;

    static void start() throws Exception {
        Stage.run("deep", WAITING, () -> descend(2000));
        Stage.run("lambdas", WAITING, Frames::throughLambdas);
        Stage.run("from-jni", WAITING, () -> Natives.callBack(() -> Natives.callBack(new Gate(0))));
        warm("c1", Gate.C1_CALLS, Frames::lukewarm);
        warm("c2", Gate.C2_CALLS, Frames::hot);
        warm("eliminated", Gate.C2_CALLS, Frames::lockWhatNeverEscapes);
        warm("method-handle", Gate.C2_CALLS, Frames::throughHandle);
        Natives receiver = new Natives();
        warm("native-wrapper", Gate.C2_CALLS,
                gate -> receiver.callBackLocked(() -> Natives.callBackClassLocked(gate)));
        Stage.run("grown-stack", WAITING, () -> new Natives().callBackLocked(() -> {
            sink += depthOf(1000);
            Stage.parkForever();
        }));
        Stage.run("osr", WAITING, () -> loop(new Gate(300_000)));

        Shape shape = new Shape();
        warm("deoptimised", Gate.C2_CALLS, gate -> trustShape(shape, gate));
        Class.forName("scenarios.Frames$Square").getDeclaredConstructor().newInstance();

        blockUnderInlinedMethods();
    }

    /** OpenJ9 moves a stack that grows, and then the arguments of its native methods stay behind. */
    private static int depthOf(int calls) {
        return calls == 0 ? 0 : 1 + depthOf(calls - 1);
    }

    private static void warm(String name, int calls, Consumer<Gate> method) throws Exception {
        Gate gate = new Gate(calls);
        Stage.run(name, WAITING, () -> {
            while (true) {
                method.accept(gate);
            }
        });
    }

    private static int descend(int depth) {
        if (depth == 0) {
            Stage.parkForever();
        }
        if (depth % 2 == 0) {
            return descend(depth - 1) + 1;
        }
        return descend(depth - 1) + 2;
    }

    private static void throughLambdas() throws Exception {
        MethodHandle run = MethodHandles.lookup()
                .findVirtual(Runnable.class, "run", MethodType.methodType(void.class));
        Runnable innermost = () -> {
            Stage.rememberTrace();
            Stage.parkForever();
        };
        try {
            run.bindTo(innermost).invoke();
        } catch (Throwable failure) {
            throw new IllegalStateException(failure);
        }
    }

    private static void lukewarm(Gate gate) {
        sink++;
        synchronized (gate) {
            sink += 2;
            leaf(gate);
        }
        sink--;
    }

    private static void hot(Gate gate) {
        sink++;
        synchronized (CONSTANT_LOCK) {
            middle(gate);
        }
        sink--;
    }

    private static void middle(Gate gate) {
        synchronized (gate) {
            sink++;
            leaf(gate);
        }
    }

    private static void leaf(Gate gate) {
        sink++;
        gate.run();
        sink--;
    }

    private static void lockWhatNeverEscapes(Gate gate) {
        synchronized (new Scratch()) {
            synchronized (gate) {
                middle(gate);
            }
        }
    }

    private static MethodHandle findLeaf() {
        try {
            return MethodHandles.lookup()
                    .findStatic(Frames.class, "leaf", MethodType.methodType(void.class, Gate.class));
        } catch (ReflectiveOperationException failure) {
            throw new IllegalStateException(failure);
        }
    }

    private static void throughHandle(Gate gate) {
        try {
            sink++;
            LEAF.invokeExact(gate);
        } catch (Throwable failure) {
            throw new IllegalStateException(failure);
        }
    }

    private static void loop(Gate gate) {
        synchronized (gate) {
            for (int i = 0; i >= 0; i++) {
                sink += i;
                leaf(gate);
            }
        }
    }

    private static void trustShape(Shape shape, Gate gate) {
        sink += shape.sides();
        synchronized (shape) {
            leaf(gate);
        }
        sink += shape.sides();
    }

    private static void blockUnderInlinedMethods() throws Exception {
        Inner contended = new Inner();
        Stage.run("inner-holder", WAITING, () -> {
            synchronized (contended) {
                Stage.parkForever();
            }
        });
        for (int i = 0; i < Gate.C2_CALLS; i++) {
            takeOuter(new Outer(), new Inner());
        }
        Stage.run("blocked-inlined", BLOCKED, () -> takeOuter(new Outer(), contended));
    }

    private static void takeOuter(Outer outer, Inner inner) {
        sink++;
        synchronized (outer) {
            passOn(inner);
        }
    }

    private static void passOn(Inner inner) {
        sink++;
        takeInner(inner);
        sink--;
    }

    private static void takeInner(Inner inner) {
        sink++;
        synchronized (inner) {
            sink--;
        }
    }
}
