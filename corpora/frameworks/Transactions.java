package scenarios;

import static java.lang.Thread.State.TIMED_WAITING;

import com.zaxxer.hikari.HikariDataSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Connections that only thread-locals lead to, as under a manager of transactions. */
final class Transactions {
    private static final ThreadLocal<Object> CURRENT = new ThreadLocal<>();

    static void start() throws Exception {
        HikariDataSource source = new HikariDataSource();
        source.setPoolName("orders-db");
        source.setJdbcUrl("jdbc:h2:mem:transactions");
        source.setMaximumPoolSize(2);
        source.setConnectionTimeout(Stage.HOUR_MILLIS);
        // The pool remembers, in a thread-local of its own, what this thread gave back.
        Stalls.enter("former-user", TIMED_WAITING, "rest", () -> {
            source.getConnection().close();
            rest(null);
        });
        Stalls.enter("batch", TIMED_WAITING, "rest", () -> rest(manyObjects()));
        for (int i = 0; i < 2; i++) {
            Stalls.enter("user-" + i, TIMED_WAITING, "rest", () -> {
                CURRENT.set(wrapped(source.getConnection(), 10));
                rest(null);
            });
        }
        Stalls.several("waiter", 3, TIMED_WAITING, () -> source.getConnection().close());
    }

    private static Object wrapped(Object inner, int times) {
        return times == 0 ? inner : wrapped(Collections.singletonList(inner), times - 1);
    }

    private static List<Object> manyObjects() {
        List<Object> rows = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
            Object[] row = new Object[2000];
            java.util.Arrays.setAll(row, column -> new Object());
            rows.add(row);
        }
        return rows;
    }

    private static void rest(Object kept) throws InterruptedException {
        Thread.sleep(Stage.HOUR_MILLIS);
        System.out.println(kept);
    }
}
