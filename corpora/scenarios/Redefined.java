package scenarios;

import static java.lang.Thread.State.WAITING;

import java.io.DataInputStream;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;

/** A class that is redefined while its methods run, as by a debugger or an APM agent. */
final class Redefined {
    static final class Before {
        static void changes() {
            Frames.sink++;
            Stage.parkForever();
        }

        static void stays() {
            Frames.sink++;
            Stage.parkForever();
        }
    }

    /** Becomes Before. The names have one length, so that swapping them is a plain replace. */
    static final class Latter {
        static void changes() {
            Frames.sink += System.identityHashCode("a new constant");
            Frames.sink--;
            Stage.parkForever();
        }

        static void stays() {
            Frames.sink++;
            Stage.parkForever();
        }
    }

    static void start() throws Exception {
        Stage.run("in-obsolete-method", WAITING, Before::changes);
        Stage.run("in-unchanged-method", WAITING, Before::stays);
        Natives.redefine(Before.class, latterAsBefore());
        Stage.run("in-new-method", WAITING, Before::changes);
    }

    private static byte[] latterAsBefore() throws Exception {
        try (InputStream in = Redefined.class.getResourceAsStream("Redefined$Latter.class")) {
            byte[] bytes = new byte[in.available()];
            new DataInputStream(in).readFully(bytes);
            String text = new String(bytes, StandardCharsets.ISO_8859_1);
            return text.replace("Latter", "Before").getBytes(StandardCharsets.ISO_8859_1);
        }
    }
}
