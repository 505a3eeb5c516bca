package scenarios;

import java.io.RandomAccessFile;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/** For Crash: dies of the misuse that the property "misuse" names. */
final class Misuses implements Stage.Part {
    static final class Store {
        /** The VM has no use for this size as it reports the crash. */
        final long handle = allocate(920);
        boolean closed;

        void count() {
            read(handle, 800);
            Crash.sink = this;
        }
    }

    static {
        System.loadLibrary("misuses");
    }

    static native long allocate(int size);

    static native void free(long block);

    static native void read(long block, long offset);

    static native void write(ByteBuffer buffer, int offset);

    static native long mapPageBeforeGap();

    static native void overrun();

    static native void passNull();

    static native void shareEnv();

    static native void useFirstEnv();

    static native void goOnAfterThrow();

    static native void throwInCpp();

    static native void takeSignal();

    static native void useExtension();

    static native void loadVector(long address);

    @Override
    public void play() throws Exception {
        String kind = System.getProperty("misuse");
        switch (kind) {
            case "closed":
            case "freed":
            case "open":
                Store store = new Store();
                store.closed = kind.equals("closed");
                if (!kind.equals("open")) {
                    free(store.handle);
                }
                store.count();
                break;
            case "short_file":
                writeToShortenedFile();
                break;
            case "past_mapping":
                read(0, mapPageBeforeGap());
                break;
            case "truncated":
                read(0, (int) allocate(64));
                break;
            case "flipped":
                read(0, allocate(64) ^ 1L << 55);
                break;
            case "freed_large":
                long large = allocate(40 << 20);
                free(large);
                read(0, large);
                break;
            case "double_free":
                long block = allocate(64);
                free(block);
                free(block);
                break;
            case "misaligned":
                loadVector(allocate(64) + 8);
                break;
            case "ended_env":
                useEnvOfEndedThread();
                break;
            case "null_array":
                Class<?> unsafe = Class.forName("sun.misc.Unsafe");
                Field field = unsafe.getDeclaredField("theUnsafe");
                field.setAccessible(true);
                long offset = unsafe.getField("ARRAY_INT_BASE_OFFSET").getInt(null);
                unsafe.getMethod("putInt", Object.class, long.class, int.class).invoke(field.get(null), null, offset, 1);
                break;
            case "lost_handler":
                takeSignal();
                lengthOf(null);
                break;
            default:
                if (kind.startsWith("0x")) {
                    read(0, Long.parseUnsignedLong(kind.substring(2), 16));
                }
                Misuses.class.getDeclaredMethod(kind).invoke(null);
        }
    }

    private static void useEnvOfEndedThread() throws Exception {
        Thread first = new Thread(Misuses::useFirstEnv);
        first.start();
        first.join();
        // A thread is joined before the VM is done with it.
        while (true) {
            Thread.sleep(200);
            useFirstEnv();
        }
    }

    private static int lengthOf(int[] array) {
        return array.length;
    }

    private static void writeToShortenedFile() throws Exception {
        try (RandomAccessFile file = new RandomAccessFile("queue.seg", "rw")) {
            ByteBuffer buffer = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, 512 << 10);
            file.setLength(4096);
            write(buffer, 128 << 10);
        }
    }
}
