package dev.freshet.service.access;

import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import io.netty.util.NetUtil;
import io.vertx.core.net.HostAndPort;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/** The rules for a server without credentials, which a third-party page in the user's browser must not be able to call. */
public final class LoopbackPolicy {
    private LoopbackPolicy() {}

    /** Does not resolve {@code host}: a name that resolves to loopback may belong to a third party (DNS rebinding). */
    public static boolean isLoopbackName(@Nullable String host) {
        InetAddress address = host == null ? null : NetUtil.createInetAddressFromIpAddressString(host);
        return address == null ? "localhost".equalsIgnoreCase(host) : address.isLoopbackAddress();
    }

    /** Throws unless {@code authority} is loopback and {@code origin} is absent or this server's own. */
    static void requireLocalRequest(@Nullable HostAndPort authority, @Nullable String origin) {
        if (authority == null || !isLoopbackName(authority.host())) {
            throw new FreshetException(
                    ErrorCode.FORBIDDEN,
                    "Without tokens or OIDC, the Host header must be localhost or a loopback address.");
        }
        String ownAuthority = authority.host() + (authority.port() < 0 ? "" : ":" + authority.port());
        if (origin != null
                && !origin.equalsIgnoreCase("http://" + ownAuthority)
                && !origin.equalsIgnoreCase("https://" + ownAuthority)) {
            throw new FreshetException(
                    ErrorCode.FORBIDDEN, "Without tokens or OIDC, the Origin header must be this server's own.");
        }
    }
}
