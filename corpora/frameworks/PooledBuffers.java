package scenarios;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.util.ArrayList;
import java.util.List;

/** Of 1,024 pooled buffers of 32 KiB, a quarter is kept. The property "release" says whether the rest is released. */
final class PooledBuffers extends ChannelInboundHandlerAdapter {
    private static final List<Object> KEPT = new ArrayList<>();

    static void start() {
        System.setProperty("io.netty.leakDetection.level", "paranoid");
        ByteBufAllocator pool = new PooledByteBufAllocator(true, 0, 1, 8192, 9, 512, 256, 64, true);
        KEPT.add(pool);
        List<ByteBuf> done = new ArrayList<>();
        for (int i = 0; i < 1024; i++) {
            ByteBuf buffer = read(pool);
            if (i % 4 == 0) {
                KEPT.add(buffer);
            } else {
                done.add(buffer);
            }
        }
        if (Boolean.getBoolean("release")) {
            done.forEach(ByteBuf::release);
        }
        done.clear();
        System.gc();
    }

    private static ByteBuf read(ByteBufAllocator pool) {
        return pool.directBuffer(32 << 10);
    }
}
