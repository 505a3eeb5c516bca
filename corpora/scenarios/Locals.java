package scenarios;

import static java.lang.Thread.State.WAITING;

import java.lang.reflect.Proxy;
import java.util.function.Consumer;

/** Known values of every type, in every kind of frame. */
final class Locals {
    static final class Point {
        int x;
    }

    interface Service {
        void call(long cents, String text, double rate, int[] array);
    }

    /** Not constants, so that the compilers must keep the values in their frames. */
    private boolean flag = true;
    private byte tiny = -7;
    private char letter = 'é';
    private short small = -300;
    private int number = -123_456;
    private long cents = 9_000_000_001L;
    private float ratio = 1.5f;
    private double rate = -2.25e-9;
    private String secret = "swordfish \u001b[2J 🧵";
    private String essay = new String(new char[500]).replace('\0', 'x');
    private int[] array = new int[3];
    private Object nothing;
    static long sink;

    static void start() throws Exception {
        Locals locals = new Locals();
        for (int calls : new int[] {0, Gate.C1_CALLS, Gate.C2_CALLS}) {
            warm(Stage::launch, "locals-" + calls, calls, locals::pass);
            if (Loom.RELEASE >= 21) {
                warm(Loom::launch, "v-locals-" + calls, 0, locals::pass);
            }
        }
        warm(Stage::launch, "inlined", Gate.C2_CALLS, locals::outer);
        // A proxy's class has no table of locals.
        Service proxy = (Service) Proxy.newProxyInstance(Locals.class.getClassLoader(),
                new Class<?>[] {Service.class}, (self, method, arguments) -> {
                    Stage.parkForever();
                    return null;
                });
        Stage.run("nameless", WAITING, () -> proxy.call(locals.cents, "text", locals.rate, locals.array));
    }

    private static void warm(Cast.Launcher launcher, String name, int calls, Consumer<Gate> method)
            throws Exception {
        Gate gate = new Gate(calls);
        Stage.reach(launcher.launch(name, WAITING, () -> {
            while (true) {
                method.accept(gate);
            }
        }), WAITING);
    }

    private void pass(Gate gate) {
        take(flag, tiny, letter, small, number, cents, ratio, rate, secret, essay, array, nothing, gate);
    }

    private void take(boolean flag, byte tiny, char letter, short small, int number, long cents,
            float ratio, double rate, String secret, String essay, int[] array, Object nothing, Gate gate) {
        {
            int outOfScope = number * 2;
            sink += outOfScope;
        }
        long doubled = cents * 2;
        gate.run();
        int notYet = (flag ? 1 : 0) + tiny + letter + small + number;
        sink += notYet + cents + doubled + (long) (ratio + rate);
        this.secret = secret;
        this.essay = essay;
        this.array = array;
        this.nothing = nothing;
    }

    private void outer(Gate gate) {
        int dropped = number + 1;
        sink += dropped;
        Point point = new Point();
        point.x = number;
        inner(gate, cents, 42, "constant");
        sink += point.x;
    }

    private static void inner(Gate gate, long passed, int constant, String literal) {
        gate.run();
        sink += passed + constant + literal.length();
    }
}
