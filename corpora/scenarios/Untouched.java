package scenarios;

import java.util.ArrayList;
import java.util.List;

/** Memory that is mapped and was never used. */
final class Untouched {
    static void start() {
        Natives.mapShared(1L << 30);
    }

    /** Its twin, with too much in use for a capture to copy unasked. */
    static final class Large {
        static final List<byte[]> KEPT = new ArrayList<>();

        static void start() {
            for (int i = 0; i < 1100; i++) {
                KEPT.add(new byte[1_000_000]);
            }
        }
    }
}
