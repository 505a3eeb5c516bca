package scenarios;

import com.google.common.collect.ImmutableMap;
import java.util.HashMap;
import java.util.Map;

/** The same entries in a map of the JDK and in one of Guava. */
final class LibraryMaps {
    static final class Session {
        final byte[] cart = new byte[2000];
    }

    static final Map<String, Session> OF_JDK = sessions();
    static final Map<String, Session> OF_GUAVA = ImmutableMap.copyOf(sessions());

    static void start() {}

    private static Map<String, Session> sessions() {
        Map<String, Session> all = new HashMap<>();
        for (int id = 0; id < 2000; id++) {
            all.put("tenant-" + id, new Session());
        }
        return all;
    }
}
