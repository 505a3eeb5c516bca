package scenarios;

import static java.lang.Thread.State.BLOCKED;

/** A deadlock of threads whose names would be markup. */
final class HostileNames {
    static void start() throws Exception {
        Object left = new Object();
        Object right = new Object();
        Cast cast = new Cast();
        Stage.launch("</script><img src=x onerror=\"document.title='run'\">", BLOCKED, () -> cross(left, right, cast));
        Stage.launch("<!--<script>\u0002x\u0003</svg></pre>&amp;", BLOCKED, () -> cross(right, left, cast));
        cast.release(2);
    }

    private static void cross(Object first, Object second, Cast cast) {
        synchronized (first) {
            cast.meet();
            synchronized (second) {
                Stage.parkForever();
            }
        }
    }
}
