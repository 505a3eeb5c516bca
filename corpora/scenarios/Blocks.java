package scenarios;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.zip.Deflater;

/** About 128 MiB outside the heap, in the way that the property "blocks" names. */
final class Blocks {
    /** It has a small block, which leads to a large one. */
    static final class Coder {
        final long handle = allocate(40, allocate(SIZE, 0));
    }

    private static final int SIZE = 65_000;
    private static final int COUNT = 2000;
    private static final List<Object> OPEN = new ArrayList<>();
    private static long list;
    static Object sink;

    static {
        System.loadLibrary("blocks");
    }

    static native long allocate(int size, long next);

    static native void free(long block);

    static native void cache(int size);

    static native long bytesInUse();

    static void start() throws Exception {
        Thread worker = new Thread(() -> Stage.play(() -> fill(System.getProperty("blocks", "held"))));
        worker.start();
        worker.join();
        Files.write(Paths.get("in-use.txt"), Long.toString(bytesInUse()).getBytes());
    }

    static void addMore() {
        fill("held");
    }

    /** Keeps a thread inside malloc() and free() for most of its time, with under a megabyte. */
    static void churn() {
        new Thread(() -> {
            Random random = new Random(31);
            long[] blocks = new long[128];
            while (true) {
                int i = random.nextInt(blocks.length);
                free(blocks[i]);
                blocks[i] = allocate(1100 + random.nextInt(400), 0);
            }
        }, "churner").start();
    }

    private static void fill(String kind) {
        long[] freedLater = new long[COUNT];
        for (int i = 0; i < COUNT; i++) {
            switch (kind) {
                case "held":
                    OPEN.add(new Coder());
                    break;
                case "leaked":
                    // The last are kept for a while, so that the heap still has their remains.
                    sink = new Coder();
                    break;
                case "cached":
                    cache(SIZE);
                    break;
                case "fragmented":
                    freedLater[i] = allocate(SIZE, 0);
                    list = allocate(2000, list);
                    break;
                case "deflaters":
                    if (i % 2 == 0) {
                        OPEN.add(usedDeflater());
                    }
                    break;
                case "garbage":
                    sink = new byte[1 << 17];
                    break;
                case "mapped":
                    sink = mapFile();
                    break;
                case "many":
                    for (int j = 0; j < 5000; j++) {
                        cache(40);
                    }
                    break;
                default:
                    throw new IllegalArgumentException(kind);
            }
        }
        for (long block : freedLater) {
            free(block);
        }
    }

    private static Object mapFile() {
        try (RandomAccessFile file = new RandomAccessFile("journal", "rw")) {
            return file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, SIZE).load();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Deflater usedDeflater() {
        byte[] bytes = new byte[2000];
        new Random(1).nextBytes(bytes);
        Deflater deflater = new Deflater();
        deflater.setInput(bytes);
        deflater.deflate(bytes);
        return deflater;
    }
}
