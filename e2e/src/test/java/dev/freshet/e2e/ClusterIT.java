package dev.freshet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testkit.ApiClient;
import dev.freshet.testkit.ApiResponse;
import dev.freshet.testkit.Await;
import dev.freshet.testkit.ChildProcess;
import dev.freshet.testkit.Cluster;
import dev.freshet.testkit.Cluster.Service;
import dev.freshet.testkit.EventSubscriber;
import dev.freshet.testkit.Ports;
import dev.freshet.testkit.Project;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** The five services as five processes, on Kafka and MinIO. The faults come last. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ClusterIT {
    private static final String ADMIN = "admin-0123456789abcdef";
    private static final String READER = "reader-0123456789abcdef";
    private static final String HEADER = "polled_at,octets\n";
    private static final int FAULTS = Order.DEFAULT + 1;

    private static Cluster cluster;

    @BeforeAll
    static void start() {
        cluster = new Cluster();
        cluster.withEnvironment(Map.of("FRESHET_TOKENS_ADMIN", ADMIN, "FRESHET_TOKENS_READER", READER))
                .withToken(ADMIN)
                .define("polls", """
                        files: "polls/*.csv"
                        columns: {polled_at: timestamp, octets: bigint}
                        time: polled_at
                        settle: 0s
                        checks: {positive: {assert: octets > 0}}
                        """)
                .define("hourly", """
                        sql: SELECT date_trunc('hour', polled_at) AS slot, sum(octets) AS octets FROM polls GROUP BY ALL
                        time: slot
                        """)
                .define("daily", """
                        sql: SELECT date_trunc('day', slot) AS slot, sum(octets) AS octets FROM hourly GROUP BY ALL
                        time: slot
                        partition: 1d
                        """)
                .start();
    }

    @AfterAll
    static void stop() {
        if (cluster != null) {
            cluster.close();
        }
    }

    @Test
    void propagatesFileThroughThreeLevelsAndPublishesEvents() {
        cluster.land("polls/1.csv", HEADER + "2025-01-01 10:00:00,10\n2025-01-01 11:00:00,-3\n");
        cluster.sync();

        assertThat(queryTotal("2025-01-01")).containsExactly(List.of(7L));
        assertThat(cluster.api()
                        .post("/v1/tables/daily/verify", "{}")
                        .requireSuccess()
                        .json()
                        .get("ok")
                        .asBoolean())
                .isTrue();
        try (EventSubscriber subscriber = new EventSubscriber(cluster.getKafkaAddress())) {
            EventSubscriber.ReceivedEvent updated =
                    subscriber.awaitEvent(event -> event.matches("table.updated", "daily"));

            assertThat(updated.headers())
                    .containsEntry("ce_specversion", "1.0")
                    .containsEntry("ce_subject", "daily")
                    .containsEntry("content-type", "application/json")
                    .containsKeys("ce_id", "ce_source", "ce_time");
            assertThat(updated.data().get("version").asLong()).isPositive();
            subscriber.awaitEvent(event -> event.matches("file.loaded", "polls")
                    && event.data().toString().contains("polls/1.csv"));
            subscriber.awaitEvent(event -> event.matches("check.failed", "polls"));
        }
    }

    @Test
    void proxyStreamsUploadLargerThanBodyLimit() {
        int rows = 800_000;
        cluster.api()
                .put("/v1/feeds/polls/files/polls/2.csv", HEADER + "2025-01-02 10:00:00,1\n".repeat(rows))
                .requireSuccess();
        cluster.sync();

        assertThat(queryTotal("2025-01-02")).containsExactly(List.of((long) rows));
    }

    @Test
    void proxyForwardsEveryEndpoint() {
        for (Service service : Service.values()) {
            List<Endpoint> calls = Endpoint.listPublished(
                    cluster.getFirstReplica(service).api().withToken(ADMIN), "absent");
            calls.removeIf(call -> call.path().equals("/v1/events"));

            assertThat(calls)
                    .as(service.name())
                    .isNotEmpty()
                    .allSatisfy(call -> assertThat(call.send(cluster.api()).text())
                            .as(call.toString())
                            .doesNotContain("\"not_found\"", "\"method_not_allowed\"", "\"internal\""));
        }
    }

    @Test
    void targetServiceAuthorizesForwardedRequest() {
        String pause = "/v1/tables/daily/pause";
        ApiClient scheduler = cluster.getFirstReplica(Service.SCHEDULER).api();

        assertThat(cluster.api().withToken(READER).post(pause, "{}").status()).isEqualTo(403);
        assertThat(cluster.getFirstReplica(Service.QUERY)
                        .api()
                        .post(pause, "{}")
                        .status())
                .isEqualTo(401);
        assertThat(scheduler.withToken(READER).post(pause, "{}").status()).isEqualTo(403);
        assertThat(scheduler.post(pause, "{}").status()).isEqualTo(401);
    }

    @Test
    void icebergCatalogRequiresReaderRole() {
        String polls = "/iceberg/v1/namespaces/freshet/tables/polls";
        cluster.land("polls/0.csv", HEADER + "2025-02-01 10:00:00,1\n");
        cluster.sync();
        ApiResponse table = cluster.api().withToken(READER).get(polls).requireSuccess();

        assertThat(table.json().get("metadata-location").asText()).startsWith("s3://freshet/warehouse/tables/polls-");
        assertThat(table.json()
                        .at("/metadata/snapshots/0/summary/total-records")
                        .asLong())
                .isEqualTo(cluster.queryRow("SELECT count(*) FROM polls").get(0));
        assertThat(cluster.getFirstReplica(Service.QUERY).api().get(polls).status())
                .isEqualTo(401);
        assertThat(cluster.api().delete(polls).status()).isEqualTo(403);
    }

    @Test
    void secondWarehouseNeedsItsOwnKafkaPrefix(@TempDir Path directory) {
        int port = Ports.allocatePort();
        try (ChildProcess clashing =
                        launchOtherScheduler(directory.resolve("clashing"), Ports.allocatePort(), Map.of());
                ChildProcess separate = launchOtherScheduler(
                        directory.resolve("separate"), port, Map.of("FRESHET_KAFKA_PREFIX", "other"))) {
            assertThat(clashing.awaitExit()).isEqualTo(1);
            assertThat(clashing.readLog()).contains("Another warehouse uses the Kafka group", "freshet.kafka.prefix");
            separate.waitUntil("it led its own group", () -> isLeader(ApiClient.onLoopback(port)));
            assertThat(isLeader(cluster.getFirstReplica(Service.SCHEDULER).api().withToken(ADMIN)))
                    .isTrue();
        }
    }

    @Test
    void sessionTimeoutThatBrokerRejectsFailsReadiness(@TempDir Path directory) {
        ApiClient api = ApiClient.onLoopback(Ports.allocatePort());
        try (ChildProcess scheduler = launchOtherScheduler(
                directory.resolve("rejected"),
                api.url().getPort(),
                Map.of("FRESHET_KAFKA_PREFIX", "rejected", "KAFKA_SESSION_TIMEOUT_MS", "4000"))) {
            scheduler.waitUntil(
                    "it reported the rejection",
                    () -> api.respondsOk("/q/health/live")
                            && api.get("/q/health/ready")
                                    .text()
                                    .contains("Cannot join the Kafka group 'rejected.scheduler'"));
            assertThat(api.isReady()).isFalse();
        }
    }

    @Test
    @Order(FAULTS)
    void servesQueriesWithoutKafkaAndRecoversFromWipedBroker() {
        cluster.broker().process().kill();
        cluster.land("polls/3.csv", HEADER + "2025-01-03 10:00:00,3\n");
        Await.untilAsserted(() -> assertThat(getFailedChecks(Service.SCHEDULER)).contains("kafka"));

        assertThat(getFailedChecks(Service.QUERY)).isEmpty();
        assertThat(cluster.queryRow("SELECT count(*) FROM daily WHERE slot < '2025-01-01'"))
                .containsExactly(0L);

        cluster.broker().wipe();
        awaitAllReady();

        Await.untilAsserted(() -> assertThat(queryTotal("2025-01-03")).containsExactly(List.of(3L)));
    }

    @Test
    @Order(FAULTS)
    void reportsAndRecoversFromStoreOutage() {
        cluster.minio().process().kill();
        cluster.land("polls/4.csv", HEADER + "2025-01-04 10:00:00,4\n");

        assertThat(Service.values())
                .allSatisfy(service -> assertThat(getFailedChecks(service)).contains("store"));
        assertThat(cluster.api()
                        .post("/v1/query", Map.of("sql", "FROM daily"))
                        .json()
                        .get("code")
                        .asText())
                .isEqualTo("store_unavailable");

        cluster.minio().restart();
        awaitAllReady();

        Await.untilAsserted(() -> assertThat(queryTotal("2025-01-04")).containsExactly(List.of(4L)));
    }

    @Test
    @Order(FAULTS + 1)
    void standbySchedulerReplacesKilledLeader() {
        cluster.launchReplica(Service.SCHEDULER).awaitReady();
        cluster.getFirstReplica(Service.SCHEDULER).process().kill();
        cluster.land("polls/5.csv", HEADER + "2025-01-05 10:00:00,5\n");

        assertThat(cluster.api().post("/v1/sync", "{}").json().get("detail").asText())
                .isEqualTo("The scheduler service does not respond.");
        Await.untilAsserted(() -> assertThat(queryTotal("2025-01-05")).containsExactly(List.of(5L)));
    }

    private static List<List<Object>> queryTotal(String day) {
        return cluster.queryRows("SELECT octets FROM daily WHERE slot = '" + day + "'");
    }

    private static List<String> getFailedChecks(Service service) {
        return cluster.getFirstReplica(service)
                .api()
                .get("/q/health/ready")
                .json()
                .get("checks")
                .valueStream()
                .filter(check -> check.get("status").asText().equals("DOWN"))
                .map(check -> check.get("name").asText())
                .toList();
    }

    /** Starts the scheduler of another warehouse on the same broker. */
    private static ChildProcess launchOtherScheduler(Path dataDirectory, int port, Map<String, String> variables) {
        Map<String, String> environment = new HashMap<>(variables);
        environment.put("KAFKA_BOOTSTRAP_SERVERS", cluster.getKafkaAddress());
        environment.put("QUARKUS_HTTP_PORT", Integer.toString(port));
        environment.put("FRESHET_DATA", dataDirectory.toString());
        environment.put("FRESHET_STORE", dataDirectory + "-store");
        environment.put("FRESHET_LANDING", cluster.getLandingDirectory().toString());
        return new ChildProcess(
                Project.createLauncherCommand(List.of("service", "scheduler")),
                environment,
                Path.of(dataDirectory + ".log"));
    }

    private static boolean isLeader(ApiClient api) {
        return api.isReady() && api.get("/q/metrics").text().contains("\nfreshet_scheduler_leader 1");
    }

    private static void awaitAllReady() {
        Stream.of(Service.values()).map(cluster::getFirstReplica).forEach(Cluster.Replica::awaitReady);
    }
}
