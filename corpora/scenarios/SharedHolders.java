package scenarios;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/** Memory whose holder is not simply one field with one collection, a few megabytes in each shape. */
final class SharedHolders {
    /** One owner, none of whose parts stands out. */
    static final class Context {
        final List<Object> pages = new ArrayList<>();
        final Map<Object, Object> names = new HashMap<>();
        final Map<Object, Object> ranks = new TreeMap<>();
        final Queue<Object> events = new ArrayDeque<>();
        final Queue<Object> notes = new LinkedList<>();
    }

    static final class Order {
        final byte[] lines = new byte[1000];
        Customer customer;
    }

    /** Only shared orders lead to it. */
    static final class Customer {
        final byte[] photo = new byte[1000];
    }

    static final class Index {
        static final Map<Integer, Order> BY_ID = new HashMap<>();
    }

    static final class Audit {
        static final List<Order> RECENT = new ArrayList<>();
        static List<long[]> alias;
    }

    /** A list that two roots lead into, and that no collection has. */
    static final class Link {
        static Link first;
        final int[] payload = new int[250];
        Link previous;
        Link next;

        Link append() {
            next = new Link();
            next.previous = this;
            return next;
        }
    }

    /** Its map and its list share its entries, and nothing outside does. */
    static final class Lru {
        final Map<Integer, Link> byKey = new HashMap<>();
        Link oldest;
        Link newest;

        Lru(int entries) {
            oldest = newest = new Link();
            for (int i = 0; i < entries; i++) {
                newest = newest.append();
                byKey.put(i, newest);
            }
        }
    }

    static final class Service {
        static volatile List<short[]> handedOver;
        final List<short[]> visits;

        Service(List<short[]> visits) {
            this.visits = visits;
        }
    }

    /** An allocator's chunks, in lists that refer to one another. */
    static final class Chunk {
        final ByteBuffer memory = ByteBuffer.allocateDirect(1 << 18);
        Chunk next;
    }

    static final class ChunkList {
        ChunkList neighbour;
        Chunk head;

        ChunkList(int chunks) {
            for (int i = 0; i < chunks; i++) {
                Chunk chunk = new Chunk();
                chunk.next = head;
                head = chunk;
            }
        }
    }

    static final class Arena {
        final ChunkList full = new ChunkList(6);
        final ChunkList half = new ChunkList(3);
        final ChunkList fresh = new ChunkList(3);
    }

    static final ThreadLocal<List<char[]>> DRAFTS = ThreadLocal.withInitial(ArrayList::new);
    static final Context CONTEXT = new Context();
    static final Lru PRICES = new Lru(2200);
    static final Arena ARENA = new Arena();
    static final List<ByteBuffer> BLOCKS = new ArrayList<>();
    static List<long[]> samples = new ArrayList<>();
    static Link last;
    static Chunk cached;
    static ByteBuffer view;

    static void start() throws Exception {
        for (int i = 0; i < 1500; i++) {
            CONTEXT.pages.add(new byte[1000]);
            CONTEXT.names.put(i, new char[500]);
            CONTEXT.ranks.put(i, new int[250]);
            CONTEXT.events.add(new long[125]);
            CONTEXT.notes.add(new short[500]);
        }
        for (int i = 0; i < 5000; i++) {
            Order order = new Order();
            order.customer = i < 1750 ? new Customer() : Index.BY_ID.get(i % 1750).customer;
            Index.BY_ID.put(i, order);
            Audit.RECENT.add(order);
        }
        for (int i = 0; i < 24; i++) {
            int drafts = i < 4 ? 500 : 0;
            Stage.run("editor-" + i, Thread.State.WAITING, () -> edit(drafts));
        }
        Stage.run("planner", Thread.State.WAITING, () -> plan().get());
        for (int i = 0; i < 3; i++) {
            Stage.run("loader-" + i, Thread.State.WAITING, SharedHolders::load);
        }
        Stage.run("server", Thread.State.WAITING, SharedHolders::serve);
        Stage.run("reporter", Thread.State.WAITING, SharedHolders::report);
        for (int i = 0; i < 2000; i++) {
            samples.add(new long[125]);
        }
        Audit.alias = samples;
        addLinks();
        addChunks();
    }

    private static void edit(int drafts) {
        List<char[]> mine = DRAFTS.get();
        while (mine.size() < drafts) {
            mine.add(new char[1000]);
        }
        Stage.parkForever();
    }

    /** Only a callback of the future has the results. */
    private static CompletableFuture<Object> plan() {
        List<double[]> results = new ArrayList<>();
        while (results.size() < 3400) {
            results.add(new double[125]);
        }
        CompletableFuture<Object> outcome = new CompletableFuture<>();
        outcome.whenComplete((value, failure) -> results.clear());
        return outcome;
    }

    private static void load() {
        List<float[]> rows = new ArrayList<>();
        while (rows.size() < 900) {
            rows.add(new float[250]);
        }
        Stage.parkForever();
        rows.clear();
    }

    /** A variable has the list, and so do a field and another thread. */
    private static void serve() throws Exception {
        List<short[]> visits = new ArrayList<>();
        while (visits.size() < 1000) {
            visits.add(new short[500]);
        }
        Service service = new Service(visits);
        Service.handedOver = visits;
        Stage.parkForever();
        visits.add(service.visits.get(0));
    }

    private static void report() {
        List<short[]> visits = Service.handedOver;
        Service.handedOver = null;
        Stage.parkForever();
        visits.clear();
    }

    private static void addLinks() {
        last = Link.first = new Link();
        for (int i = 1; i < 1500; i++) {
            last = last.append();
        }
    }

    private static void addChunks() {
        ARENA.full.neighbour = ARENA.half;
        ARENA.half.neighbour = ARENA.fresh;
        ARENA.fresh.neighbour = ARENA.full;
        cached = ARENA.fresh.head;
        view = ARENA.half.head.memory.slice();
        for (int i = 0; i < 4; i++) {
            BLOCKS.add(ByteBuffer.allocateDirect(1 << 18));
        }
    }
}
