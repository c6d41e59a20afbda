package dev.freshet.query.postgres;

import com.google.common.base.Throwables;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.query.QuerySettings;
import dev.freshet.query.execution.QueryService;
import dev.freshet.query.execution.SnapshotFactory;
import dev.freshet.runtime.Threads;
import dev.freshet.service.access.TokenIdentityProvider;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.security.identity.IdentityProviderManager;
import io.vertx.core.Vertx;
import io.vertx.core.net.NetServer;
import io.vertx.core.net.NetServerOptions;
import io.vertx.core.net.NetSocket;
import io.vertx.core.net.PemKeyCertOptions;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** Listens for PostgreSQL clients, and tracks their connections for limits, timeouts and cancellation. */
@Singleton
final class PostgresServer {
    /** The system property that receives the port, for the ready line of {@code serve}. */
    private static final String BOUND_PORT_PROPERTY = "freshet.postgres.bound-port";

    private static final int DEFAULT_PORT = 5433;
    private static final Duration EXPIRY_CHECK_INTERVAL = Duration.ofMillis(500);

    private final PostgresSettings settings;
    private final Duration stallTimeout;
    private final StartupHandler.StartupContext startupContext;
    private final Executor pool = Executors.newCachedThreadPool(Threads.named("postgres"));
    private final AtomicInteger lastProcessId = new AtomicInteger();

    /** By process id. */
    private final Map<Integer, PostgresConnection> connections = new ConcurrentHashMap<>();

    PostgresServer(
            PostgresSettings settings,
            QuerySettings querySettings,
            TokenIdentityProvider tokens,
            IdentityProviderManager identities,
            QueryService queries,
            SnapshotFactory snapshots) {
        this.settings = settings;
        this.stallTimeout = querySettings.stallTimeout();
        this.startupContext = new StartupHandler.StartupContext(settings, tokens, identities, queries, snapshots);
    }

    void start(
            @Observes StartupEvent event,
            Vertx vertx,
            MeterRegistry meters,
            @ConfigProperty(name = "quarkus.http.host") String host) {
        if (!settings.enabled()) {
            return;
        }
        if (settings.tlsCertificate().isPresent() != settings.tlsKey().isPresent()) {
            throw new FreshetException(
                    ErrorCode.BAD_CONFIGURATION,
                    "Set both freshet.postgres.tls-certificate and freshet.postgres.tls-key, or neither.");
        }
        NetServerOptions options = new NetServerOptions().setHost(host).setTcpKeepAlive(true);
        settings.tlsCertificate()
                .ifPresent(certificate -> options.setKeyCertOptions(new PemKeyCertOptions()
                        .setCertPath(certificate.toAbsolutePath().toString())
                        .setKeyPath(
                                settings.tlsKey().orElseThrow().toAbsolutePath().toString())));
        IntFunction<io.vertx.core.Future<NetServer>> listen = port ->
                vertx.createNetServer(options).connectHandler(this::accept).listen(port, host);
        int port = settings.port().orElse(DEFAULT_PORT);
        try {
            NetServer server = listen.apply(port)
                    .recover(failure ->
                            settings.port().isEmpty() ? listen.apply(0) : io.vertx.core.Future.failedFuture(failure))
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
            System.setProperty(BOUND_PORT_PROPERTY, Integer.toString(server.actualPort()));
        } catch (CompletionException e) {
            throw new FreshetException(
                    ErrorCode.BAD_CONFIGURATION,
                    "Cannot serve the PostgreSQL protocol on " + host + ":" + port + " ("
                            + Throwables.getRootCause(e).getMessage() + "); check --pg-port and freshet.postgres.*.",
                    e);
        }
        vertx.setPeriodic(
                EXPIRY_CHECK_INTERVAL.toMillis(),
                timer -> connections.values().forEach(PostgresConnection::closeIfExpired));
        meters.gauge("freshet.postgres.connections", connections, Map::size);
    }

    void cancel(int processId, int secret) {
        Optional.ofNullable(connections.get(processId))
                .filter(connection -> connection.hasSecret(secret))
                .ifPresent(connection -> connection.cancel("The client cancelled the query."));
    }

    /** A connection over the limit may still cancel a query or receive its error, unless twice the limit are open. */
    private void accept(NetSocket socket) {
        if (connections.size() >= 2L * settings.maxConnections()) {
            socket.close();
            return;
        }
        int processId = lastProcessId.incrementAndGet();
        BackendWriter out = new BackendWriter(socket, stallTimeout);
        PostgresConnection connection = new PostgresConnection(
                socket,
                this,
                settings,
                pool,
                new StartupHandler(
                        startupContext, socket, out, processId, connections.size() >= settings.maxConnections()));
        connections.put(processId, connection);
        socket.handler(connection::onBytes)
                .exceptionHandler(failure -> socket.close())
                .closeHandler(closed -> {
                    connections.remove(processId);
                    connection.onClosed();
                });
    }
}
