package dev.freshet.e2e.chaos;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** A loopback proxy between the services and MinIO, which can drop the response to a commit or delay every request. */
final class StoreProxy implements AutoCloseable {
    private static final Pattern COMMIT = Pattern.compile("PUT \\S+/log/\\d+\\.json ");

    private final ServerSocket listener = new ServerSocket(0, 128, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final AtomicInteger responsesToDrop = new AtomicInteger();
    private final int storePort;
    private volatile Duration delay = Duration.ZERO;

    StoreProxy(int storePort) throws IOException {
        this.storePort = storePort;
        threads.execute(() -> runUntilClosed(() -> {
            while (true) {
                Socket client = listener.accept();
                threads.execute(() -> runUntilClosed(() -> serve(client)));
            }
        }));
    }

    String endpoint() {
        return "http://127.0.0.1:" + listener.getLocalPort();
    }

    /** The next commits take effect, and their writers get a broken connection. */
    void dropResponses(int commits) {
        responsesToDrop.set(commits);
    }

    int getPendingDropCount() {
        return responsesToDrop.get();
    }

    void delayRequests(Duration each) {
        delay = each;
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
    }

    private void serve(Socket client) throws IOException {
        try (client;
                Socket store = new Socket(InetAddress.getLoopbackAddress(), storePort)) {
            client.setTcpNoDelay(true);
            store.setTcpNoDelay(true);
            AtomicBoolean dropsResponse = new AtomicBoolean();
            threads.execute(() -> runUntilClosed(() -> relay(client, store, chunk -> {
                LockSupport.parkNanos(delay.toNanos());
                if (COMMIT.matcher(chunk).lookingAt()
                        && responsesToDrop.getAndUpdate(remaining -> Math.max(0, remaining - 1)) > 0) {
                    dropsResponse.set(true);
                }
                return true;
            })));
            relay(store, client, chunk -> !dropsResponse.get());
        }
    }

    private static void relay(Socket from, Socket to, Predicate<String> passes) throws IOException {
        try (from;
                to) {
            byte[] buffer = new byte[1 << 16];
            for (int read = from.getInputStream().read(buffer);
                    read > 0 && passes.test(new String(buffer, 0, Math.min(read, 512), StandardCharsets.ISO_8859_1));
                    read = from.getInputStream().read(buffer)) {
                to.getOutputStream().write(buffer, 0, read);
            }
        }
    }

    private interface SocketTask {
        void run() throws IOException;
    }

    private static void runUntilClosed(SocketTask task) {
        try {
            task.run();
        } catch (IOException closed) {
            // Either end may close at any time during a fault.
        }
    }
}
