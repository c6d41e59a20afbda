package dev.freshet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testkit.ApiClient;
import dev.freshet.testkit.Await;
import dev.freshet.testkit.ChildProcess;
import dev.freshet.testkit.Ports;
import dev.freshet.testkit.Project;
import dev.freshet.testkit.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DemoIT {
    @TempDir
    Path temp;

    @Test
    void runsDemoScenarioAndCleansUp() throws IOException {
        ApiClient api = ApiClient.onLoopback(Ports.allocatePort());
        Path copies = Files.createDirectory(temp.resolve("copies"));
        try (ChildProcess demo = new ChildProcess(
                Project.createLauncherCommand(
                        List.of("demo", "--port=" + api.url().getPort(), "--kafka-port=0")),
                Map.of("JAVA_OPTS", "-Djava.io.tmpdir=" + copies),
                temp.resolve("demo.log"))) {
            demo.waitUntil(
                    "it printed its address",
                    () -> demo.readLog().contains(api.url().toString()));
            api.post("/v1/sync?timeout=120s", "{}").requireSuccess();
            assertThat(demo.readLog()).contains("simulated");
            assertThat(queryLong(api, "SELECT count(DISTINCT hour::DATE) FROM region_hourly"))
                    .isGreaterThanOrEqualTo(3);
            assertThat(
                            queryLong(
                                    api,
                                    "SELECT count(*) FROM (SELECT octets < lag(octets) OVER (PARTITION BY router, iface ORDER BY polled_at) AS wrapped FROM snmp) WHERE wrapped"))
                    .isPositive();
            assertThat(queryLong(api, "SELECT count(*) FROM link_bps WHERE bps NOT BETWEEN 1e8 AND 2e9"))
                    .isZero();

            Await.until("a row was rejected", () -> queryLong(api, "SELECT count(*) FROM system.rejects") == 1);
            api.post("/v1/sync?timeout=120s", "{}").requireSuccess();
            assertThat(queryLong(api, "SELECT sum(late) FROM system.files")).isPositive();
            assertThat(
                            queryLong(
                                    api,
                                    "SELECT count(DISTINCT routers) FROM (SELECT count(*) AS routers FROM router_health WHERE slot < now() - INTERVAL 10 MINUTE GROUP BY slot)"))
                    .as("no hour is missing")
                    .isOne();
            assertThat(queryLong(api, "SELECT max(worst_delay_ms) FROM router_health"))
                    .as("the probes were corrected")
                    .isBetween(1L, 100L);
            assertThat(api.get("/v1/quality/checks?table=snmp")
                            .requireSuccess()
                            .json()
                            .findValues("values"))
                    .extracting(values -> values.path("router").asText())
                    .containsOnly("den1", "sea1");
            assertThat(queryLong(api, "SELECT count(DISTINCT router) FROM alarms__log"))
                    .isEqualTo(8);
            String iceberg = "/iceberg/v1/namespaces/freshet/tables";
            assertThat(api.get(iceberg).requireSuccess().json().findValuesAsText("name"))
                    .contains("snmp", "region_hourly")
                    .allSatisfy(table -> api.get(iceberg + "/" + table).requireSuccess());

            demo.stop();
            assertThat(demo.readLog().lines())
                    .noneMatch(line -> line.matches(".*(WARN|ERROR|Exception).*") && !line.contains("Alert "));
            assertThat(copies).isDirectoryNotContaining("glob:**freshet-demo-*");
        }
    }

    @Test
    void covidExampleMatchesSourceFiles() throws IOException {
        try (Server server = new Server()) {
            for (String directory : List.of("tables", "feeds")) {
                PathUtils.copyDirectory(
                        Project.getRoot().resolve("examples/covid").resolve(directory),
                        server.getLandingDirectory().resolve(directory));
            }
            server.start().sync();

            // Summed from the files with Python's csv module.
            assertThat(
                            server.queryRows(
                                    "SELECT confirmed FROM world_daily WHERE day IN ('2020-01-22', '2020-02-29', '2020-03-21') ORDER BY day"))
                    .containsExactly(List.of(555L), List.of(86_013L), List.of(304_549L));
            assertThat(server.queryRow("SELECT count(*), sum(rows), sum(rejected) FROM system.files"))
                    .containsExactly(60L, 7_617L, 0L);
            assertThat(
                            server.queryRow(
                                    "SELECT state FROM system.checks WHERE check_name = 'counts_never_fall' ORDER BY violations DESC LIMIT 1"))
                    .containsExactly("failed");
        }
    }

    private static long queryLong(ApiClient api, String sql) {
        return api.post("/v1/query", Map.of("sql", sql))
                .requireSuccess()
                .json()
                .at("/rows/0/0")
                .asLong();
    }
}
