package scenarios;

import static java.lang.Thread.State.RUNNABLE;
import static java.lang.Thread.State.TIMED_WAITING;
import static java.lang.Thread.State.WAITING;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;

/**
 * Threads that are blocked on loopback sockets of their own process. Each is named by what the VM
 * says of its socket: "how: operation peer timeout", with the local port for one that has no peer.
 */
final class Sockets {
    private static final int HOUR = (int) Stage.HOUR_MILLIS;
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    private static final List<Object> KEPT = new ArrayList<>();

    static void start() throws Exception {
        ServerSocket silent = listen(50);
        for (int timeout : new int[] {0, HOUR}) {
            Socket plain = new Socket(LOOPBACK, silent.getLocalPort());
            plain.setSoTimeout(timeout);
            read("plain", plain);
            Socket adapted = SocketChannel.open(silent.getLocalSocketAddress()).socket();
            adapted.setSoTimeout(timeout);
            read("adapted", adapted);

            ServerSocket server = listen(1);
            server.setSoTimeout(timeout);
            Stage.launch("plain: accept " + server.getLocalPort() + " " + timeout, RUNNABLE, server::accept);
            DatagramSocket datagrams = new DatagramSocket(0, LOOPBACK);
            datagrams.setSoTimeout(timeout);
            Stage.launch("datagram: read " + datagrams.getLocalPort() + " " + timeout, RUNNABLE,
                    () -> datagrams.receive(new DatagramPacket(new byte[1], 1)));
        }
        String peer = textOf(silent.getLocalSocketAddress());
        SocketChannel channel = SocketChannel.open(silent.getLocalSocketAddress());
        Stage.launch("channel: read " + peer + " 0", RUNNABLE, () -> channel.read(ByteBuffer.allocate(1)));
        ServerSocketChannel server = ServerSocketChannel.open().bind(new InetSocketAddress(LOOPBACK, 0));
        Stage.launch("channel: accept " + server.socket().getLocalPort() + " 0", RUNNABLE, server::accept);

        Socket full = new Socket(LOOPBACK, silent.getLocalPort());
        full.setSoTimeout(HOUR);
        full.setSendBufferSize(4096);
        Stage.launch("plain: write " + peer + " 0", RUNNABLE, () -> full.getOutputStream().write(new byte[8 << 20]));

        Socket changed = new Socket(LOOPBACK, silent.getLocalPort());
        changed.setSoTimeout(HOUR);
        read("changed", changed);
        Stage.settle();
        changed.setSoTimeout(5);

        connects();
        compiledRead();
        otherFamilies();
        if (Loom.RELEASE >= 21) {
            for (int timeout : new int[] {0, HOUR}) {
                Socket socket = new Socket(LOOPBACK, silent.getLocalPort());
                socket.setSoTimeout(timeout);
                Loom.launch("virtual: read " + peer + " " + timeout, timeout == 0 ? WAITING : TIMED_WAITING,
                        () -> socket.getInputStream().read());
            }
        }
    }

    /** It never accepts, but the kernel completes as many connections as the backlog allows. */
    static ServerSocket listen(int backlog) throws IOException {
        ServerSocket server = new ServerSocket(0, backlog, LOOPBACK);
        KEPT.add(server);
        return server;
    }

    private static String textOf(SocketAddress address) {
        return ((InetSocketAddress) address).getAddress().getHostAddress() + ":" + ((InetSocketAddress) address).getPort();
    }

    private static void read(String how, Socket socket) throws IOException {
        Stage.launch(how + ": read " + textOf(socket.getRemoteSocketAddress()) + " " + socket.getSoTimeout(), RUNNABLE,
                () -> socket.getInputStream().read());
    }

    private static void connects() throws Exception {
        SocketAddress crowded = listen(1).getLocalSocketAddress();
        try {
            while (true) {
                Socket socket = new Socket();
                KEPT.add(socket);
                socket.connect(crowded, 200);
            }
        } catch (SocketTimeoutException backlogIsFull) {
            for (int timeout : new int[] {0, HOUR}) {
                String what = ": connect " + textOf(crowded) + " " + timeout;
                Stage.launch("plain" + what, RUNNABLE, () -> new Socket().connect(crowded, timeout));
                Stage.launch("adapted" + what, RUNNABLE, () -> SocketChannel.open().socket().connect(crowded, timeout));
            }
        }
    }

    /** It reads until the JDK's code has been compiled, and then finds no more. */
    private static void compiledRead() throws Exception {
        ServerSocket server = listen(1);
        Socket socket = new Socket(LOOPBACK, server.getLocalPort());
        socket.setSoTimeout(HOUR / 2);
        Socket other = server.accept();
        KEPT.add(other);
        Cast cast = new Cast();
        Stage.launch("compiled: read " + textOf(socket.getRemoteSocketAddress()) + " " + HOUR / 2, RUNNABLE, () -> {
            for (int left = Gate.C2_CALLS; socket.getInputStream().read() == 0; ) {
                if (--left == 0) {
                    cast.meet();
                }
            }
        });
        other.getOutputStream().write(new byte[Gate.C2_CALLS]);
        cast.release(1);
    }

    private static void otherFamilies() throws Exception {
        try {
            ServerSocket wide = new ServerSocket(0, 1, InetAddress.getByName("::1"));
            KEPT.add(wide);
            Socket socket = new Socket(wide.getInetAddress(), wide.getLocalPort());
            Stage.launch("ipv6: read [::1]:" + wide.getLocalPort() + " 0", RUNNABLE, () -> socket.getInputStream().read());
        } catch (IOException noIpv6) {
            System.err.println("This machine has no IPv6.");
        }
        if (Loom.RELEASE < 16) {
            return;
        }
        SocketAddress path = (SocketAddress) Class.forName("java.net.UnixDomainSocketAddress")
                .getMethod("of", String.class).invoke(null, "backend.sock");
        new java.io.File("backend.sock").delete();
        KEPT.add(((ServerSocketChannel) ServerSocketChannel.class.getMethod("open", java.net.ProtocolFamily.class)
                .invoke(null, java.net.StandardProtocolFamily.valueOf("UNIX"))).bind(path));
        SocketChannel channel = SocketChannel.open(path);
        new java.io.File("backend.sock").delete();
        Stage.launch("unix: read backend.sock 0", RUNNABLE, () -> channel.read(ByteBuffer.allocate(1)));
    }
}
