package scenarios;

import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** Asks a backend that takes connections and never answers. It logs that backend's port. */
public final class OrderServlet extends HttpServlet {
    private static final long serialVersionUID = 1;

    private transient ServerSocket backend;

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        response.getWriter().print(loadOrder(backend()));
    }

    private synchronized ServerSocket backend() throws IOException {
        if (backend == null) {
            backend = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        }
        return backend;
    }

    private static int loadOrder(ServerSocket backend) throws IOException {
        try (Socket socket = new Socket(backend.getInetAddress(), backend.getLocalPort())) {
            System.out.println("asking port " + socket.getPort());
            return socket.getInputStream().read();
        }
    }
}
