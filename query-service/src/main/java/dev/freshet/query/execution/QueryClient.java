package dev.freshet.query.execution;

import dev.freshet.service.access.User;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Map;

/** Who sent a query and how. {@code settings} are the values of {@code current_setting}, by lower-case name. */
public record QueryClient(User user, ClientProtocol protocol, ZoneId zone, Map<String, String> settings) {
    public enum ClientProtocol {
        HTTP,
        POSTGRES
    }

    public static QueryClient overHttp(User user) {
        return new QueryClient(
                user,
                ClientProtocol.HTTP,
                ZoneOffset.UTC,
                Map.of("session_authorization", user.name(), "timezone", "UTC", "server_version", "15.0"));
    }
}
