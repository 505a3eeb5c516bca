package scenarios;

import java.io.File;

/** Starts a second JVM by way of a shell, as a build tool does, with a main class of its own. */
final class ForkedJvm {
    private static Process child;

    static void start() throws Exception {
        String java = new File(System.getProperty("java.home"), "bin/java").getPath();
        child = new ProcessBuilder("sh", "-c", "\"$@\"; exit", "sh", java, "-Xmx16m", "-cp", System.getProperty("java.class.path"),
                "-Dword=1", ForkedJvm.class.getName(), "password").start();
        child.getInputStream().read();
    }

    /** It ends with its parent, which has the other end of its input. */
    public static void main(String[] arguments) throws Exception {
        System.out.println("ok");
        System.in.read();
    }
}
