package scenarios;

import java.io.File;
import java.io.FileOutputStream;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryUsage;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Writes down what the VM's beans say of its memory. */
final class Figures {
    private static final List<Object> KEPT = new ArrayList<>();

    /** Metaspace grows after the last collection, which is when the VM sets its counter of it. */
    static void start() throws Exception {
        write();
        System.gc();
        for (int i = 0; i < 500; i++) {
            KEPT.add(new Holders.PluginLoader().newPlugin());
        }
    }

    /** Half of the new buffers are left as zeros. */
    static void addBuffers() {
        byte[] content = new byte[1 << 18];
        Arrays.fill(content, (byte) 1);
        for (int i = 0; i < 64; i++) {
            KEPT.add(ByteBuffer.allocateDirect(content.length).put(content));
            KEPT.add(ByteBuffer.allocateDirect(content.length));
        }
    }

    static void write() throws Exception {
        boolean isOpenJ9 = System.getProperty("java.vm.name").contains("OpenJ9");
        StringBuilder json = new StringBuilder("{");
        long code = 0;
        long codeLimit = 0;
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            MemoryUsage usage = pool.getUsage();
            long bytes = isOpenJ9 ? usage.getUsed() : usage.getCommitted();
            if (pool.getName().matches("Metaspace|class storage")) {
                add(json, "metaspace", bytes);
                add(json, "metaspace_limit", usage.getMax());
            } else if (pool.getName().matches("Code.*|JIT code cache")) {
                code += bytes;
                codeLimit += usage.getMax();
            }
        }
        add(json, "code", code);
        add(json, "code_limit", codeLimit);
        for (BufferPoolMXBean pool : ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class)) {
            add(json, pool.getName(), pool.getTotalCapacity());
            add(json, pool.getName() + "_count", pool.getCount());
        }
        add(json, "classes", ManagementFactory.getClassLoadingMXBean().getLoadedClassCount());
        add(json, "threads", new File("/proc/self/task").list().length);
        add(json, "java_heap", ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed());
        json.setCharAt(json.length() - 1, '}');
        // A channel would make a direct buffer.
        try (FileOutputStream out = new FileOutputStream("figures.json")) {
            out.write(json.toString().getBytes("UTF-8"));
        }
    }

    private static void add(StringBuilder json, String name, long value) {
        json.append('"').append(name).append("\":").append(value).append(',');
    }
}
