package dev.freshet.query.postgres;

import dev.freshet.query.execution.QueryService;
import dev.freshet.query.execution.SnapshotFactory;
import dev.freshet.service.access.LoopbackPolicy;
import dev.freshet.service.access.Roles;
import dev.freshet.service.access.TokenIdentityProvider;
import dev.freshet.service.access.User;
import io.quarkus.security.credential.TokenCredential;
import io.quarkus.security.identity.IdentityProviderManager;
import io.quarkus.security.identity.request.TokenAuthenticationRequest;
import io.vertx.core.net.NetSocket;
import java.security.SecureRandom;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Handles the startup and password messages of one connection. The password is a token, and the user name is free. */
final class StartupHandler {
    private static final SecureRandom RANDOM = new SecureRandom();
    private static final int PROTOCOL_MAJOR_VERSION = 3;
    private static final int AUTHENTICATION_OK = 0;
    private static final int AUTHENTICATION_CLEARTEXT = 3;
    private static final Pattern COMMAND_LINE_OPTION =
            Pattern.compile("(?:-c\\s*|--)([^=\\s]+)=((?:[^\\s\\\\]|\\\\.)*+)");

    /** What all connections share. */
    record StartupContext(
            PostgresSettings settings,
            TokenIdentityProvider tokens,
            IdentityProviderManager identities,
            QueryService queries,
            SnapshotFactory snapshots) {}

    private final StartupContext context;
    private final NetSocket socket;
    private final BackendWriter out;
    private final int processId;
    private final boolean isOverLimit;
    private final int secret = RANDOM.nextInt();
    private final Map<String, String> parameters = new LinkedHashMap<>();

    StartupHandler(StartupContext context, NetSocket socket, BackendWriter out, int processId, boolean isOverLimit) {
        this.context = context;
        this.socket = socket;
        this.out = out;
        this.processId = processId;
        this.isOverLimit = isOverLimit;
    }

    /** The key that a CancelRequest must present. */
    int getSecret() {
        return secret;
    }

    /** Returns the session once the client is authenticated. An exception closes the connection. */
    Optional<PostgresSession> handle(FrontendMessage message) {
        if (message.type() == 'p' && !parameters.isEmpty()) {
            return Optional.of(startSession(User.from(context.identities()
                    .authenticateBlocking(
                            new TokenAuthenticationRequest(new TokenCredential(message.readString(), "bearer"))))));
        }
        if (message.type() != FrontendMessage.UNTYPED || !parameters.isEmpty()) {
            throw new PostgresException(PostgresException.PROTOCOL_VIOLATION, "Expected a password message.");
        }
        readStartupMessage(message);
        if (!context.tokens().requiresToken()) {
            return Optional.of(startSession(User.LOCAL_ADMIN));
        }
        requireConfidentialTransport(
                socket.isSsl() || context.settings().tlsEndsUpstream(),
                socket.remoteAddress().hostAddress());
        out.write(
                new MessageBuffer().begin('R').putInt(AUTHENTICATION_CLEARTEXT).end());
        out.flush();
        return Optional.empty();
    }

    /** Called before the password is requested, so that a client never sends its token in clear text over a network. */
    static void requireConfidentialTransport(boolean isEncrypted, String clientAddress) {
        if (!isEncrypted && !LoopbackPolicy.isLoopbackName(clientAddress)) {
            throw new PostgresException(
                    PostgresException.INVALID_AUTHORIZATION,
                    "A token is not accepted without TLS from another host. Use sslmode=require; the server needs freshet.postgres.tls-certificate, or freshet.postgres.tls-ends-upstream.");
        }
    }

    private void readStartupMessage(FrontendMessage message) {
        int majorVersion = message.readShort();
        int minorVersion = message.readShort();
        if (majorVersion != PROTOCOL_MAJOR_VERSION) {
            throw new PostgresException(
                    PostgresException.FEATURE_NOT_SUPPORTED,
                    "Protocol version " + majorVersion + "." + minorVersion + " is not supported; use 3.0.");
        }
        if (isOverLimit) {
            throw new PostgresException(
                    PostgresException.TOO_MANY_CONNECTIONS,
                    "The server has freshet.postgres.max-connections ("
                            + context.settings().maxConnections() + ") connections already.");
        }
        for (String name = message.readString(); !name.isEmpty(); name = message.readString()) {
            parameters.put(name.toLowerCase(Locale.ROOT), message.readString());
        }
        String database = parameters.computeIfAbsent("database", absent -> "freshet");
        if (!database.equals("freshet")) {
            throw new PostgresException(
                    PostgresException.INVALID_DATABASE_NAME,
                    "There is no database '" + database + "'; connect to 'freshet'.");
        }
        List<String> extensions = parameters.keySet().stream()
                .filter(name -> name.startsWith("_pq_."))
                .toList();
        if (minorVersion > 0 || !extensions.isEmpty()) {
            MessageBuffer negotiation = new MessageBuffer()
                    .begin('v')
                    .putInt(PROTOCOL_MAJOR_VERSION << 16)
                    .putInt(extensions.size());
            extensions.forEach(negotiation::putString);
            out.write(negotiation.end());
        }
    }

    private PostgresSession startSession(User user) {
        if (!user.hasRole(Roles.READER) && !user.hasRole(Roles.GROUP_MEMBER)) {
            throw new PostgresException(
                    PostgresException.INVALID_AUTHORIZATION, "The token has neither the role reader nor a group.");
        }
        SessionSettings settings = SessionSettings.createDefault(user.name(), processId);
        COMMAND_LINE_OPTION
                .matcher(parameters.getOrDefault("options", ""))
                .results()
                .forEach(option -> parameters.put(
                        option.group(1).toLowerCase(Locale.ROOT),
                        option.group(2).replaceAll("\\\\(.)", "$1")));
        parameters.keySet().removeAll(Set.of("user", "database", "options"));
        for (Map.Entry<String, String> parameter : parameters.entrySet()) {
            settings = settings.with(parameter.getKey(), parameter.getValue());
        }
        out.write(new MessageBuffer()
                .begin('R')
                .putInt(AUTHENTICATION_OK)
                .end()
                .begin('K')
                .putInt(processId)
                .putInt(secret)
                .end());
        return new PostgresSession(context.queries(), user, new SessionState(context.snapshots(), settings), out);
    }
}
