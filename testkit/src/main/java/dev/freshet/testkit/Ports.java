package dev.freshet.testkit;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Loopback ports for the servers that tests start. */
public final class Ports {
    private static final Set<Integer> ALLOCATED = ConcurrentHashMap.newKeySet();

    private Ports() {}

    /** A port that is free now, and that this method has not returned before. */
    public static int allocatePort() {
        int port = Unchecked.call(() -> {
            try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                return socket.getLocalPort();
            }
        });
        return ALLOCATED.add(port) ? port : allocatePort();
    }
}
