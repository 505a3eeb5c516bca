package scenarios;

/** A program of its own, which asks for more heap than there is. With an argument it exits with that instead. */
public final class Glutton {
    static Object sink;

    public static void main(String[] arguments) {
        if (arguments.length != 0) {
            System.exit(Integer.parseInt(arguments[0]));
        }
        sink = new long[1 << 28];
    }
}
