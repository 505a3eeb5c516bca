package scenarios;

import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.Pointer;

/** Two bugs that fault in the same function of the C library. */
final class WithJna {
    interface C extends Library {
        long strlen(Pointer text);
    }

    static final class Name implements Stage.Part {
        @Override
        public void play() {
            Native.load("c", C.class).strlen(new Pointer(64));
        }
    }

    static final class Title implements Stage.Part {
        @Override
        public void play() {
            Native.load("c", C.class).strlen(new Pointer(64));
        }
    }
}
