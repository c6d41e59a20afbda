package dev.freshet.e2e.helm;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.testkit.ApiClient;
import dev.freshet.testkit.ChildProcess;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The chart against a real API server, and its pods as real processes, so that chart and code cannot drift apart. */
class ChartIT {
    private static final String TABLES = """
            tables:
              polls: '{files: "polls/*.csv", columns: {t: timestamp, v: bigint}, time: t}'
              total: |
                sql: SELECT sum(v) AS v FROM polls
            """;

    @TempDir
    static Path directory;

    private static Certificate certificate;
    private static ControlPlane kubernetes;

    @BeforeAll
    static void startKubernetes() throws Exception {
        certificate = Certificate.create(directory.resolve("certificate"));
        kubernetes = new ControlPlane(directory, certificate);
    }

    @AfterAll
    static void stopKubernetes() {
        Optional.ofNullable(kubernetes).ifPresent(ControlPlane::close);
    }

    @Test
    void defaultReleaseWorksAndKeepsSecretsOnUpgrade() throws IOException {
        Manifests installed = kubernetes.deploy("freshet", "{}");
        Manifests upgraded = kubernetes.deploy("freshet", TABLES);
        assertThat(upgraded.getAll("Secret")).hasSize(2).isEqualTo(installed.getAll("Secret"));
        kubernetes.validateManifests("hooks", kubernetes.runHelm(0, "get", "hooks", "freshet"));

        try (Kubelet kubelet = new Kubelet(upgraded, directory.resolve("trial"))) {
            kubelet.startAll(upgraded.getAll("StatefulSet"));
            assertWorks(
                    kubelet,
                    upgraded,
                    "freshet",
                    new String(upgraded.getSecret("freshet-tokens", "admin"), StandardCharsets.UTF_8));
        }
    }

    @Test
    void productionReleaseWorksWithTlsAndSasl() throws IOException {
        String token = UUID.randomUUID().toString();
        try (SecuredServers servers = new SecuredServers(directory.resolve("servers"), certificate)) {
            Manifests release =
                    kubernetes.deploy("live", TABLES + """
                    s3: {endpoint: "https://%s", secret: s3}
                    kafka: {bootstrapServers: "%s", securityProtocol: SASL_SSL, secret: kafka, replicationFactor: 1}
                    truststoreSecret: trust
                    auth: {secret: tokens}
                    env: {FRESHET_TIME_TRAVEL: 7d}
                    ingress: {enabled: true, host: freshet.example.org, tlsSecret: front, className: main}
                    networkPolicy: {monitors: [{namespaceSelector: {matchLabels: {team: operations}}}]}
                    monitoring: {dashboard: true}
                    defaults: {replicas: 2}
                    services:
                      scheduler: {secretEnv: {FRESHET_LINEAGE_TOKEN: {secret: tokens, key: reader}}}
                      propagator: {autoscaling: {enabled: true}}
                      query: {autoscaling: {enabled: true}}
                    """.formatted(servers.s3Address, servers.kafkaAddress));
            assertThat(release.getAll("StatefulSet")).isEmpty();
            assertThat(release.getAll("Secret")).isEmpty();
            assertThat(release.get("ConfigMap", "live-freshet-dashboard")
                            .at("/data/freshet.json")
                            .asText())
                    .isEqualTo(Files.readString(Path.of(ControlPlane.getChartDirectory(), "dashboards/freshet.json")));
            assertThat(release.get("Deployment", "live-freshet-scheduler").findValuesAsText("name"))
                    .contains("FRESHET_LINEAGE_TOKEN");
            try (Kubelet kubelet =
                    new Kubelet(release.plus(servers.createSecrets(token)), directory.resolve("production"))) {
                assertWorks(kubelet, release, "live-freshet", token);

                String metrics = kubelet.api("live-freshet-scheduler")
                        .withToken(token)
                        .get("/q/metrics")
                        .requireSuccess()
                        .text();
                JsonNode autoscaler = release.get("HorizontalPodAutoscaler", "live-freshet-propagator");
                assertThat(autoscaler.requiredAt("/spec/metrics").findValuesAsText("name"))
                        .hasSize(2)
                        .allSatisfy(name -> assertThat(metrics).contains(name));
                assertThat(metrics).contains(findGaugesInAlertRules());
            }
        }
    }

    @Test
    void everyContainerRunsWithoutRootOnAReadOnlyFileSystem() throws IOException {
        Manifests release = Manifests.parse(kubernetes.runHelm(
                0, "template", ControlPlane.getChartDirectory(), "--values", kubernetes.writeValuesFile(TABLES)));
        List<JsonNode> pods = release.objects().stream()
                .flatMap(object -> object.findParents("containers").stream())
                .toList();
        assertThat(pods).hasSize(9).allSatisfy(pod -> {
            assertThat(pod.at("/securityContext/runAsNonRoot").asBoolean()).isTrue();
            assertThat(pod.findParents("image"))
                    .isNotEmpty()
                    .allMatch(container -> container
                            .at("/securityContext/readOnlyRootFilesystem")
                            .asBoolean());
        });
    }

    @Test
    void rejectsMisspeltAndIncompleteValues() {
        assertThat(kubernetes.runHelm(
                        1, "template", ControlPlane.getChartDirectory(), "--set", "services.query.replica=2"))
                .contains("replica");
        assertThat(kubernetes.runHelm(
                        1, "template", ControlPlane.getChartDirectory(), "--set", "s3.endpoint=https://s3.example.org"))
                .contains("s3.secret");
        assertThat(kubernetes.runHelm(
                        1, "template", ControlPlane.getChartDirectory(), "--set", "defaults.disk.cache=20G"))
                .contains("disk.cache (20G) must be less than disk.size (20Gi)");
    }

    @Test
    void webIdentityReleaseAnnotatesServiceAccountAndNeedsNoKeys() throws IOException {
        Manifests release = kubernetes.deploy("role", """
        s3: {endpoint: "https://s3.example.org", credentials: web-identity}
        serviceAccount: {annotations: {eks.amazonaws.com/role-arn: a-role}}
        """);

        assertThat(release.get("ServiceAccount", "role-freshet-account")
                        .at("/metadata/annotations")
                        .path("eks.amazonaws.com/role-arn")
                        .asText())
                .isEqualTo("a-role");
        assertThat(release.getAll("Deployment"))
                .hasSize(5)
                .allSatisfy(deployment -> assertThat(deployment.findValuesAsText("name"))
                        .contains("FRESHET_S3_CREDENTIALS")
                        .doesNotContain("AWS_ACCESS_KEY_ID"));
    }

    /** Runs the five services, the job that applies the tables and the chart's own test, then lands a file and queries. */
    private static void assertWorks(Kubelet kubelet, Manifests release, String name, String token) throws IOException {
        assertThat(release.getAll("Deployment")).hasSize(5);
        kubelet.startAll(release.getAll("Deployment"));
        ChildProcess apply = kubelet.start(release.getAll("Job").get(0));
        assertThat(apply.awaitExit()).as(apply::readLog).isZero();

        ApiClient api = kubelet.api(name + "-query");
        assertThat(api.get("/v1/tables").status()).isEqualTo(401);
        api.withToken(token)
                .withHeader("Content-Type", "text/csv")
                .put("/v1/feeds/polls/files/polls/a.csv", "t,v\n2025-01-01 00:00:00,42\n")
                .requireSuccess();
        ChildProcess test = kubelet.start(release.get("Pod", name + "-test"));
        assertThat(test.awaitExit()).as(test::readLog).isZero();
        assertThat(api.withToken(token)
                        .post("/v1/query", Map.of("sql", "FROM total"))
                        .requireSuccess()
                        .json()
                        .get("rows"))
                .hasToString("[[42]]");
    }

    /** {@code freshet_alerts} aside, which has a series only while an alert is up. */
    private static List<String> findGaugesInAlertRules() {
        String rules = kubernetes.runHelm(
                0,
                "template",
                ControlPlane.getChartDirectory(),
                "--set",
                "monitoring.alertRules=true",
                "--show-only",
                "templates/monitoring.yaml");
        return Pattern.compile("freshet_scheduler_\\w+")
                .matcher(rules)
                .results()
                .map(found -> found.group())
                .toList();
    }
}
