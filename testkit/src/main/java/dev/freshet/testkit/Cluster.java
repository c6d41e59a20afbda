package dev.freshet.testkit;

import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/**
 * The five services as separate processes, on a real broker and MinIO, with a shared directory as the landing area.
 * Configure it, then {@link #start} it. The query service forwards to the first replica of each service.
 */
public final class Cluster extends LocalDeployment<Cluster> {
    public enum Service {
        INGEST,
        SCHEDULER,
        PROPAGATOR,
        QUALITY,
        QUERY;

        String getName() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** One process of a service, with its own address. */
    public record Replica(Service service, ChildProcess process, ApiClient api) {
        public void awaitReady() {
            process.waitUntil(service.getName() + " was ready", api::isReady);
        }

        /** Kills it if it runs, starts it as before and waits until it is ready. */
        public void restart() {
            process.restart();
            awaitReady();
        }
    }

    private final Minio minio = Minio.start();
    private final KafkaBroker broker = KafkaBroker.start();
    private final Map<Service, Integer> firstPorts = new EnumMap<>(Service.class);
    private final Map<String, String> definitions = new TreeMap<>();
    private final List<Replica> replicas = new CopyOnWriteArrayList<>();

    /** Starts the broker and MinIO, or skips the test as {@link Tools#require} does. */
    public Cluster() {
        super("cluster", "landing");
        environment.putAll(minio.environment());
        for (Service service : Service.values()) {
            firstPorts.put(service, service == Service.QUERY ? port : Ports.allocatePort());
            environment.put("FRESHET_FORWARD_" + service.name(), "http://127.0.0.1:" + getFirstPort(service));
        }
        environment.put("FRESHET_STORE", "s3://freshet/warehouse");
        environment.put("FRESHET_LANDING", getLandingDirectory().toString());
        environment.put("KAFKA_BOOTSTRAP_SERVERS", broker.address());
    }

    /** Starts one replica of each service, waits until all are ready, and applies the definitions given so far. */
    public Cluster start() {
        Stream.of(Service.values()).map(this::launchReplica).toList().forEach(Replica::awaitReady);
        applyDefinitions();
        return this;
    }

    /** Starts one more replica of a service, without waiting for it. */
    public Replica launchReplica(Service service) {
        int index = getReplicas(service).size();
        int replicaPort = index == 0 ? getFirstPort(service) : Ports.allocatePort();
        String name = service.getName() + "-" + index;
        Map<String, String> variables = new HashMap<>(environment);
        variables.put("QUARKUS_HTTP_PORT", Integer.toString(replicaPort));
        variables.put("FRESHET_DATA", temporaryDirectory.path().resolve(name).toString());
        ChildProcess process = new ChildProcess(
                Project.createLauncherCommand(List.of("service", service.getName())),
                variables,
                temporaryDirectory.path().resolve(name + ".log"));
        Replica replica = new Replica(service, process, ApiClient.onLoopback(replicaPort));
        replicas.add(replica);
        return replica;
    }

    public List<Replica> getReplicas(Service service) {
        return replicas.stream().filter(replica -> replica.service() == service).toList();
    }

    /** The service's first replica. */
    public Replica getFirstReplica(Service service) {
        return getReplicas(service).get(0);
    }

    public KafkaBroker broker() {
        return broker;
    }

    public Minio minio() {
        return minio;
    }

    @Override
    public Cluster define(String table, String yaml) {
        definitions.put(table, yaml);
        if (!replicas.isEmpty()) {
            applyDefinitions();
        }
        return this;
    }

    @Override
    public String getKafkaAddress() {
        return broker.address();
    }

    @Override
    Cluster self() {
        return this;
    }

    @Override
    public void close() {
        replicas.forEach(replica -> replica.process().close());
        broker.close();
        minio.close();
        temporaryDirectory.close();
    }

    private int getFirstPort(Service service) {
        return Objects.requireNonNull(firstPorts.get(service));
    }

    private void applyDefinitions() {
        if (!definitions.isEmpty()) {
            api().put("/v1/definitions", Map.of("tables", definitions)).requireSuccess();
        }
    }
}
