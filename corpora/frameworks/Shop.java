package scenarios;

import java.io.InputStream;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.h2.jdbcx.JdbcConnectionPool;

/** Jetty in front of H2, under as much load as it can take. It is ready after "requests" of them. */
final class Shop {
    private static final int CLIENTS = 16;
    private static final Map<String, Long> TOTALS = new TreeMap<>();

    static void start() throws Exception {
        JdbcConnectionPool database = JdbcConnectionPool.create("jdbc:h2:mem:shop;DB_CLOSE_DELAY=-1", "", "");
        database.setMaxConnections(2 * CLIENTS);
        try (Connection connection = database.getConnection()) {
            connection.createStatement().execute("create table orders(id int primary key, customer varchar, cents int)");
        }
        int port = Servers.startJetty(new QueuedThreadPool(), () -> Stage.play(() -> order(database)));
        AtomicInteger served = new AtomicInteger();
        for (int i = 0; i < CLIENTS; i++) {
            new Thread(() -> Stage.play(() -> keepAsking(port, served)), "client-" + i).start();
        }
        while (served.get() < Integer.getInteger("requests", 20_000)) {
            Thread.sleep(100);
        }
    }

    /** Holds up every request, and makes actors of the threads that then wait. */
    static void jam() throws Exception {
        Stage.run("jammer", Thread.State.WAITING, () -> {
            synchronized (TOTALS) {
                Stage.parkForever();
            }
        });
        Stage.await("the jam", () -> Thread.getAllStackTraces().keySet().stream()
                .filter(each -> each.getState() == Thread.State.BLOCKED).count() == CLIENTS);
        Thread.sleep(200);
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            if (thread.getState() == Thread.State.BLOCKED || thread.getName().startsWith("client-")) {
                Stage.cast(new Stage.Actor(), thread, thread.getState());
            }
        }
        Stage.settle();
    }

    private static void order(JdbcConnectionPool database) throws Exception {
        int id = ThreadLocalRandom.current().nextInt(2000);
        try (Connection connection = database.getConnection();
                PreparedStatement write = connection.prepareStatement("merge into orders values(?, ?, ?)");
                PreparedStatement read = connection.prepareStatement(
                        "select customer, sum(cents) from orders where id between ? and ? group by customer")) {
            write.setInt(1, id);
            write.setString(2, String.format("customer-%02d", id % 37));
            write.setInt(3, id * 7);
            write.execute();
            read.setInt(1, id);
            read.setInt(2, id + 60);
            for (ResultSet rows = read.executeQuery(); rows.next(); ) {
                synchronized (TOTALS) {
                    TOTALS.merge(rows.getString(1).toUpperCase(), rows.getLong(2), Long::sum);
                }
            }
        } catch (java.sql.SQLException conflict) {
            // Two requests wrote one row.
        }
    }

    private static void keepAsking(int port, AtomicInteger served) throws Exception {
        try (Socket socket = new Socket("127.0.0.1", port)) {
            InputStream replies = socket.getInputStream();
            for (byte[] reply = new byte[1000]; ; served.incrementAndGet()) {
                socket.getOutputStream().write("GET / HTTP/1.1\r\nHost: shop\r\n\r\n".getBytes(StandardCharsets.US_ASCII));
                replies.read(reply);
            }
        }
    }
}
