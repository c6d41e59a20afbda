package dev.freshet.standalone;

import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;

/** Checks that a port is available before a server starts. */
final class PortChecker {
    static final String LOOPBACK = "127.0.0.1";

    private PortChecker() {}

    /** Returns {@code port}, or any free port for 0. If it is unavailable, the error names {@code option}. */
    static int requireFreePort(String host, int port, String option) {
        try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getByName(host))) {
            return socket.getLocalPort();
        } catch (IOException | IllegalArgumentException e) {
            throw new FreshetException(
                    ErrorCode.BAD_CONFIGURATION,
                    "Cannot listen on " + host + ":" + port + " (" + e.getMessage() + "); choose another with " + option
                            + ".",
                    e);
        }
    }
}
