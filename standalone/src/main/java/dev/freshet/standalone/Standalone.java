package dev.freshet.standalone;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.freshet.runtime.Threads;
import dev.freshet.service.ServiceLauncher;
import dev.freshet.service.wiring.DataDirectory;
import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.QuarkusApplication;
import io.quarkus.runtime.StartupEvent;
import io.smallrye.health.SmallRyeHealthReporter;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.BeforeDestroyed;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import jakarta.interceptor.Interceptor;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;

/** The five services and a broker in one process. The broker starts first, and boots while Quarkus does. */
@Singleton
public final class Standalone implements QuarkusApplication {
    private static final System.Logger LOG = System.getLogger(Standalone.class.getName());
    private static final Duration READINESS_POLL_INTERVAL = Duration.ofMillis(50);

    /** Quarkus constructs this class, so the broker, which starts earlier, is passed through a static field. */
    private static final CompletableFuture<EmbeddedBroker> BROKER = new CompletableFuture<>();

    /** Completes once the address has been announced. */
    static final CompletableFuture<Boolean> READY = new CompletableFuture<>();

    private static final CompletableFuture<Boolean> STOPPED = new CompletableFuture<>();

    private final SmallRyeHealthReporter health;

    Standalone(SmallRyeHealthReporter health) {
        this.health = health;
    }

    /** Serves a warehouse until the process is told to stop. */
    static void serve(Path warehouse, ListenOptions listenOptions, Runnable afterStop) {
        var unused = STOPPED.thenRun(afterStop);
        Path directory = warehouse.toAbsolutePath().normalize();
        DataDirectory dataDirectory =
                DataDirectory.acquire(Path.of(resolveSetting("freshet.data", directory.resolve(".freshet"))));
        resolveSetting("freshet.store", dataDirectory.getRoot().resolve("store"));
        resolveSetting("freshet.landing", directory);
        resolveSetting("freshet.definitions", directory.resolve("tables"));
        System.setProperty("quarkus.http.host", listenOptions.host);
        listenOptions.postgresPort.ifPresent(
                port -> System.setProperty("freshet.postgres.port", Integer.toString(port)));
        System.setProperty(
                "quarkus.http.port",
                Integer.toString(PortChecker.requireFreePort(listenOptions.host, listenOptions.port, "--port")));
        EmbeddedBroker broker = EmbeddedBroker.start(
                dataDirectory,
                PortChecker.requireFreePort(PortChecker.LOOPBACK, listenOptions.kafkaPort, "--kafka-port"));
        System.setProperty("kafka.bootstrap.servers", broker.getAddress());
        BROKER.complete(broker);
        ServiceLauncher.run(Standalone.class);
    }

    /**
     * Sets {@code name} to {@code defaultValue} unless an option or variable has set it, and returns the effective
     * value.
     */
    private static String resolveSetting(String name, Path defaultValue) {
        String variable = name.toUpperCase(Locale.ROOT).replace('.', '_');
        String value = System.getProperty(name, System.getenv().getOrDefault(variable, defaultValue.toString()));
        System.setProperty(name, value);
        return value;
    }

    @Produces
    @Singleton
    static DataDirectory getDataDirectory() {
        return BROKER.join().getDataDirectory();
    }

    @Override
    public int run(String... arguments) {
        EmbeddedBroker broker = BROKER.join();
        Threads.named("announce").newThread(() -> announceWhenReady(broker)).start();
        Quarkus.waitForExit();
        return 0;
    }

    /** Runs after the services have started, and before their buffered messages are sent. */
    static void awaitBroker(@Observes @Priority(Interceptor.Priority.LIBRARY_AFTER) StartupEvent event) {
        BROKER.join().awaitStart();
        BROKER.join().restartOnFatalErrors();
    }

    /** After the channels have closed. */
    static void stop(
            @Observes @BeforeDestroyed(ApplicationScoped.class) @Priority(Interceptor.Priority.PLATFORM_AFTER)
                    Object event) {
        BROKER.join().stop();
        STOPPED.complete(true);
    }

    private void announceWhenReady(EmbeddedBroker broker) {
        while (health.getReadiness().isDown()) {
            Uninterruptibles.sleepUninterruptibly(READINESS_POLL_INTERVAL);
        }
        String host = System.getProperty("quarkus.http.host");
        String uriHost = host.contains(":") ? "[" + host + "]" : host;
        String postgresPort = System.getProperty("freshet.postgres.bound-port");
        LOG.log(
                System.Logger.Level.INFO,
                "Freshet is ready at http://{0}:{1} (Kafka at {2}){3}",
                uriHost,
                System.getProperty("quarkus.http.port"),
                broker.getAddress(),
                postgresPort == null ? "" : " and postgresql://" + uriHost + ":" + postgresPort + "/freshet");
        READY.complete(true);
    }
}
