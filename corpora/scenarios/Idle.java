package scenarios;

/** A main class that takes any arguments, and does nothing for a while. */
public final class Idle {
    public static void main(String[] arguments) throws InterruptedException {
        System.out.println("ok");
        Thread.sleep(300_000);
    }
}
