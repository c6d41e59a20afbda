package dev.freshet.e2e.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.e2e.chaos.Fault.Effect;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.DataObject;
import dev.freshet.propagator.maintenance.GarbageCollector;
import dev.freshet.store.Warehouse;
import dev.freshet.store.object.ObjectStore;
import dev.freshet.store.object.S3Client;
import dev.freshet.store.object.S3Location;
import dev.freshet.store.object.S3Store;
import dev.freshet.testkit.ApiClient;
import dev.freshet.testkit.Await;
import dev.freshet.testkit.Cluster;
import dev.freshet.testkit.Cluster.Replica;
import dev.freshet.testkit.Cluster.Service;
import dev.freshet.testkit.EventSubscriber;
import dev.freshet.testkit.Minio;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Two replicas of each service under faults, up to {@code -Doverlap} at a time. {@code ./chaos} makes the long run. The
 * services' logs of a failed run are left in {@code target/chaos-SEED}.
 */
class ChaosIT {
    /** It only ends a failed run, so it allows for a busy machine. */
    static final Duration TIMEOUT = Duration.ofMinutes(4);

    private static final String TOTALS = "SELECT sum(v), sum(n) FROM daily";
    private static final long SEED = Long.getLong("seed", 1);
    private static final int FAULT_COUNT = Integer.getInteger("faults", 12);
    private static final int MAX_CONCURRENT_FAULTS = Integer.getInteger("overlap", 3);

    private final Random random = new Random(SEED);
    private final Set<String> publishedCommits = new HashSet<>();

    @Test
    void faultsCauseNoLostDuplicateOrTornRows(@TempDir Path directory) throws Exception {
        Clocks clocks = new Clocks(directory);
        try (Cluster cluster = new Cluster();
                StoreProxy proxy =
                        new StoreProxy(URI.create(cluster.minio().endpoint()).getPort())) {
            cluster.withEnvironment(Map.of("FRESHET_S3_ENDPOINT", proxy.endpoint()));
            FeedWorkload.TABLES.forEach(cluster::define);
            cluster.define(TopicWorkload.TABLE, TopicWorkload.DEFINITION);
            cluster.withEnvironment(clocks.getEnvironment(0)).start().withEnvironment(clocks.getEnvironment(1));
            Stream.of(Service.values()).map(cluster::launchReplica).toList().forEach(Replica::awaitReady);
            try {
                run(cluster, new FaultGenerator(cluster, proxy, clocks, random));
            } catch (AssertionError | RuntimeException e) {
                saveLogs(cluster);
                throw e;
            }
        }
    }

    private void run(Cluster cluster, FaultGenerator faults) throws Exception {
        FeedWorkload traffic = new FeedWorkload(cluster, random);
        TopicWorkload topics = new TopicWorkload(cluster);
        topics.createTopics();
        try (ConsistencyReaders readers = new ConsistencyReaders(
                cluster.getReplicas(Service.QUERY).stream().map(Replica::api).toList())) {
            for (int done = 0; done < FAULT_COUNT; ) {
                List<Fault> concurrentFaults = faults.nextFaults(Math.min(MAX_CONCURRENT_FAULTS, FAULT_COUNT - done));
                System.out.println(Instant.now().truncatedTo(ChronoUnit.SECONDS) + " "
                        + concurrentFaults.stream().map(Fault::name).toList());
                injectAndRecover(cluster, traffic, topics, concurrentFaults);
                readers.assertNoViolations();
                done += concurrentFaults.size();
            }
        }
        assertCollectionLeavesOnlyLiveObjects(cluster);
        awaitSync(cluster);
        awaitExpectedTotals(cluster.api(), traffic);
        for (String table : FeedWorkload.TABLES.keySet()) {
            JsonNode result = cluster.api()
                    .post("/v1/tables/" + table + "/verify", "{}")
                    .requireSuccess()
                    .json();
            assertThat(result.get("ok").asBoolean() && result.get("stale").isEmpty())
                    .as("%s: %s", table, result)
                    .isTrue();
        }
        System.out.println("Seed " + SEED + ": " + FAULT_COUNT + " faults, and nothing lost.");
    }

    /** Injects the faults while files propagate through the tables, and lands more files during them. */
    private void injectAndRecover(Cluster cluster, FeedWorkload traffic, TopicWorkload topics, List<Fault> faults) {
        ApiClient unaffectedApi = cluster.getReplicas(Service.QUERY).stream()
                .filter(queryReplica ->
                        faults.stream().noneMatch(fault -> fault.targets().contains(queryReplica)))
                .findFirst()
                .orElseThrow()
                .api();
        List<Fault> outages = filterByEffect(faults, Effect.OUTAGE, Effect.EVENT_LOSS);
        filterByEffect(faults, Effect.EVENT_LOSS)
                .forEach(fault -> fault.inject().run());
        traffic.land();
        // Up to about the time that a file takes to reach the last table.
        LockSupport.parkNanos(Duration.ofMillis(random.nextInt(500)).toNanos());
        boolean wipesBroker = !filterByEffect(faults, Effect.EVENT_LOSS).isEmpty();
        if (!wipesBroker) {
            topics.sendRecords();
        }
        long since = System.nanoTime();
        filterByEffect(faults, Effect.OUTAGE, Effect.SURVIVABLE)
                .forEach(fault -> fault.inject().run());
        traffic.land();
        if (!outages.isEmpty()) {
            // Makes some work run during the outage; its result is ignored.
            CompletableFuture.runAsync(() -> unaffectedApi.post("/v1/sync?timeout=1s", "{}"))
                    .completeOnTimeout(null, 2, TimeUnit.SECONDS)
                    .join();
            outages.forEach(fault -> fault.repair().run());
            since = System.nanoTime();
            traffic.land();
        }
        awaitExpectedTotals(unaffectedApi, traffic);
        System.out.printf(
                "  updates flowed %.1f s after %s%n",
                (System.nanoTime() - since) / 1e9, outages.isEmpty() ? "the strike" : "the outage");
        filterByEffect(faults, Effect.SURVIVABLE)
                .forEach(fault -> fault.repair().run());
        Stream.of(Service.values())
                .forEach(service -> cluster.getReplicas(service).forEach(Replica::awaitReady));
        if (wipesBroker) {
            topics.createTopics();
            topics.skipRecreatedTopic();
        }
        topics.sendRecords();
        awaitSync(cluster);
        traffic.retract(cluster.api());
        awaitSync(cluster);
        awaitExpectedTotals(cluster.api(), traffic);
        awaitEvents(cluster);
        topics.assertExactlyOnce();
    }

    private static List<Fault> filterByEffect(List<Fault> faults, Effect... effects) {
        return faults.stream()
                .filter(fault -> List.of(effects).contains(fault.effect()))
                .toList();
    }

    private static void awaitSync(Cluster cluster) {
        Await.untilAsserted(
                TIMEOUT, () -> cluster.api().post("/v1/sync?timeout=20s", "{}").requireSuccess());
    }

    private static void awaitExpectedTotals(ApiClient queryReplica, FeedWorkload traffic) {
        Await.untilAsserted(
                TIMEOUT,
                () -> assertThat(ConsistencyReaders.tryQuery(queryReplica, TOTALS))
                        .contains(traffic.getExpectedTotals()));
    }

    private static void saveLogs(Cluster cluster) throws IOException {
        Path logDirectory = Files.createDirectories(Path.of("target", "chaos-" + SEED));
        for (Service service : Service.values()) {
            for (int machine = 0; machine < 2; machine++) {
                Files.writeString(
                        logDirectory.resolve(service + "-" + machine + ".log"),
                        cluster.getReplicas(service).get(machine).process().readLog());
            }
        }
    }

    /**
     * A subscriber that is up to date before a broker is wiped has received an event for every commit that changed
     * rows.
     */
    private void awaitEvents(Cluster cluster) {
        Set<String> commits = new HashSet<>();
        for (String table : FeedWorkload.TABLES.keySet()) {
            for (JsonNode commit : cluster.api()
                    .get("/v1/tables/" + table + "/history?after="
                            + Math.max(
                                    0,
                                    cluster.getTableStatus(table).get("version").asLong() - 100))
                    .requireSuccess()
                    .json()
                    .get("commits")) {
                if (Set.of("load", "update").contains(commit.get("kind").asText())
                        && !commit.get("ranges").isEmpty()) {
                    commits.add(table + "@" + commit.get("version"));
                }
            }
        }
        try (EventSubscriber subscriber = new EventSubscriber(cluster.getKafkaAddress())) {
            Await.untilAsserted(TIMEOUT, () -> {
                subscriber.pollEvents().stream()
                        .filter(event -> event.matches("table.updated", event.key()))
                        .forEach(event -> publishedCommits.add(
                                event.key() + "@" + event.data().get("version")));
                assertThat(publishedCommits).containsAll(commits);
            });
        }
    }

    /** Runs garbage collection with a clock that is a week ahead, and checks the remaining objects. */
    private static void assertCollectionLeavesOnlyLiveObjects(Cluster cluster) throws Exception {
        try (S3Client client =
                S3Client.connect(cluster.minio().endpoint(), Minio.REGION, Minio.ACCESS_KEY, Minio.SECRET_KEY)) {
            ObjectStore store = new S3Store(client, new S3Location("freshet", "warehouse/"));
            Warehouse warehouse = new Warehouse(store, InstantSource.system(), Runnable::run);
            GarbageCollector collector = new GarbageCollector(
                    warehouse,
                    InstantSource.offset(InstantSource.system(), Duration.ofDays(7)),
                    Duration.ofDays(1),
                    Duration.ZERO);
            for (Table table : warehouse.getCatalogLog().fetchLatest().getTables()) {
                Await.untilAsserted(TIMEOUT, () -> {
                    collector.collectGarbage(table);
                    assertThat(store.list(DataObject.getKeyPrefix(table.id())))
                            .containsExactlyInAnyOrderElementsOf(warehouse
                                    .getFileRecordStore()
                                    .listReferencedKeys(warehouse.getLog(table).fetchLatest()));
                });
            }
        }
    }
}
