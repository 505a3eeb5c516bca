package scenarios;

import static java.lang.Thread.State.RUNNABLE;
import static java.lang.Thread.State.TIMED_WAITING;
import static java.lang.Thread.State.WAITING;

import com.zaxxer.hikari.HikariDataSource;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.util.concurrent.CyclicBarrier;
import javax.sql.DataSource;
import org.apache.commons.pool2.BaseKeyedPooledObjectFactory;
import org.apache.commons.pool2.PooledObject;
import org.apache.commons.pool2.impl.DefaultPooledObject;
import org.apache.commons.pool2.impl.GenericKeyedObjectPool;

/** Each library's pool has two to lend, and is used up in one of the usual ways. */
public final class LibraryPools {
    private static final String URL = "jdbc:h2:mem:orders";

    /** The database calls this for a slow query. */
    public static int slowly() throws InterruptedException {
        Thread.sleep(Stage.HOUR_MILLIS);
        return 0;
    }

    static void start() throws Exception {
        leak("leak", hikari("orders-db"), TIMED_WAITING);
        slowQueries(hikari("reports-db"));
        nested(tomcat());
        leak("dbcp2", dbcp2(), WAITING);
        leak("dbcp1", dbcp1(), WAITING);
        keyed();
        httpClients();
        // A pool that is all in use, with nobody waiting, is healthy.
        DataSource healthy = hikari("healthy-db");
        Stalls.several("user", 2, TIMED_WAITING, () -> {
            try (Connection connection = healthy.getConnection()) {
                connection.setReadOnly(slowly() == 0);
            }
        });
    }

    private static DataSource hikari(String name) {
        HikariDataSource source = new HikariDataSource();
        source.setPoolName(name);
        source.setJdbcUrl("jdbc:h2:mem:" + name);
        source.setMaximumPoolSize(2);
        source.setConnectionTimeout(Stage.HOUR_MILLIS);
        return source;
    }

    private static DataSource tomcat() {
        org.apache.tomcat.jdbc.pool.DataSource source = new org.apache.tomcat.jdbc.pool.DataSource();
        source.setName("stock-db");
        source.setUrl(URL);
        source.setDriverClassName("org.h2.Driver");
        source.setInitialSize(0);
        source.setMinIdle(0);
        source.setMaxIdle(2);
        source.setMaxActive(2);
        source.setMaxWait((int) Stage.HOUR_MILLIS);
        return source;
    }

    private static DataSource dbcp2() {
        org.apache.commons.dbcp2.BasicDataSource source = new org.apache.commons.dbcp2.BasicDataSource();
        source.setUrl(URL);
        source.setMaxTotal(2);
        return source;
    }

    private static DataSource dbcp1() {
        org.apache.commons.dbcp.BasicDataSource source = new org.apache.commons.dbcp.BasicDataSource();
        source.setUrl(URL);
        source.setMaxActive(2);
        return source;
    }

    private static void leak(String name, DataSource source, Thread.State state) throws Exception {
        source.getConnection();
        source.getConnection();
        Stalls.several(name, 3, state, () -> source.getConnection().close());
    }

    private static void slowQueries(DataSource source) throws Exception {
        try (Connection connection = source.getConnection()) {
            connection.createStatement().execute("CREATE ALIAS SLOWLY FOR 'scenarios.LibraryPools.slowly'");
        }
        Stage.Part query = () -> {
            try (Connection connection = source.getConnection();
                    PreparedStatement statement = connection.prepareStatement("SELECT SLOWLY(), 'hunter2'")) {
                statement.executeQuery();
            }
        };
        Stalls.enter("query-0", TIMED_WAITING, "slowly", query);
        Stalls.enter("query-1", TIMED_WAITING, "slowly", query);
        Stalls.several("report", 3, TIMED_WAITING, query);
    }

    private static void nested(DataSource source) throws Exception {
        CyclicBarrier bothHaveOne = new CyclicBarrier(2);
        for (int i = 0; i < 2; i++) {
            Stage.launch("nested-" + i, TIMED_WAITING, () -> {
                try (Connection outer = source.getConnection()) {
                    bothHaveOne.await();
                    source.getConnection().close();
                    outer.commit();
                }
            });
        }
    }

    private static void keyed() throws Exception {
        GenericKeyedObjectPool<String, Object> pool = new GenericKeyedObjectPool<>(new BaseKeyedPooledObjectFactory<String, Object>() {
            @Override
            public Object create(String key) {
                return new StringBuilder();
            }

            @Override
            public PooledObject<Object> wrap(Object value) {
                return new DefaultPooledObject<>(value);
            }
        });
        pool.setMaxTotalPerKey(2);
        pool.borrowObject("a");
        pool.borrowObject("a");
        pool.borrowObject("b");
        Stage.run("keyed", WAITING, () -> pool.borrowObject("a"));
    }

    private static void httpClients() throws Exception {
        ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        Stalls.KEPT.add(silent);
        String url = "http://127.0.0.1:" + silent.getLocalPort() + "/";
        org.apache.http.client.HttpClient four = org.apache.http.impl.client.HttpClients.createDefault();
        fillRoute("http4", WAITING, () -> four.execute(new org.apache.http.client.methods.HttpGet(url)));
        ServerSocket other = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        Stalls.KEPT.add(other);
        String otherUrl = "http://localhost:" + other.getLocalPort() + "/";
        fillRoute("http4-other", WAITING, () -> four.execute(new org.apache.http.client.methods.HttpGet(otherUrl)));
        org.apache.hc.client5.http.classic.HttpClient five = org.apache.hc.client5.http.impl.classic.HttpClients.custom()
                .setConnectionManager(org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder.create()
                        .setMaxConnPerRoute(2).build())
                .build();
        fillRoute("http5", TIMED_WAITING, () -> five.execute(new org.apache.hc.client5.http.classic.methods.HttpGet(url), response -> ""));
    }

    private static void fillRoute(String name, Thread.State state, Stage.Part request) throws Exception {
        Stalls.enter(name + "-user-0", RUNNABLE, "fillBuffer", request);
        Stalls.enter(name + "-user-1", RUNNABLE, "fillBuffer", request);
        Stage.run(name, state, request);
    }
}
