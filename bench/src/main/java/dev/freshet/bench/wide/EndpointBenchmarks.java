package dev.freshet.bench.wide;

import dev.freshet.testkit.ApiClient;
import java.net.http.HttpResponse;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Times every endpoint, and fails if the server's OpenAPI document has one that it does not know. */
final class EndpointBenchmarks {
    private static final int RUNS = 7;

    private static final List<String> READS = List.of(
            "/v1/tables",
            "/v1/tables/{table}",
            "/v1/tables/{table}/partitions",
            "/v1/tables/{table}/history",
            "/v1/schedule",
            "/v1/schedule/tables/{table}",
            "/v1/alerts",
            "/v1/definitions",
            "/v1/quality/checks",
            "/v1/quality/results",
            "/v1/quality/findings",
            "/iceberg/v1/config",
            "/iceberg/v1/namespaces",
            "/iceberg/v1/namespaces/{namespace}",
            "/iceberg/v1/namespaces/{namespace}/tables",
            "/iceberg/v1/namespaces/{namespace}/tables/{table}",
            "/q/health/ready",
            "/q/metrics",
            "/q/openapi");

    private static final List<String> QUERIES = List.of(
            "SELECT 1",
            "FROM polls WHERE polled_at = '2025-03-01'",
            "SELECT sum(in_octets) FROM polls",
            "FROM region_1h",
            "FROM system.tables",
            "FROM system.files",
            "FROM system.rejects",
            "FROM system.updates",
            "FROM system.checks",
            "FROM system.alerts");

    private final ScaledWarehouse warehouse;
    private final ApiClient api;
    private final Timings timings;
    private final Set<String> timedEndpoints = new HashSet<>();

    EndpointBenchmarks(ScaledWarehouse warehouse, Timings timings) {
        this.warehouse = warehouse;
        this.api = warehouse.server().api();
        this.timings = timings;
    }

    void timeAll() throws Exception {
        for (String path : READS) {
            timeRepeatedly("GET " + path, "", "");
        }
        timeRepeatedly("HEAD /iceberg/v1/namespaces/{namespace}", "", "");
        timeRepeatedly("HEAD /iceberg/v1/namespaces/{namespace}/tables/{table}", "", "");
        for (String sql : QUERIES) {
            timeRepeatedly("POST /v1/query", sql, Map.of("sql", sql));
        }
        timings.timeAfterWarmUp(
                registerLabel("GET /v1/events", "until it is open"),
                RUNS,
                () -> api.send("GET", "/v1/events", "", HttpResponse.BodyHandlers.ofInputStream())
                        .body()
                        .close());
        timeRepeatedly("POST /v1/sync", "with nothing to do", "{}");
        timeQualityRequests();
        timeChanges();
        requireAllTimed();
    }

    private void timeQualityRequests() throws Exception {
        for (String method : List.of("exact", "sample", "summary")) {
            timeRepeatedly(
                    "POST /v1/quality/confidence",
                    method,
                    Map.of("table", "polls", "check", "one_iface", "method", method));
        }
        timeRepeatedly("POST /v1/quality/tableau", "", Map.of("table", "polls", "check", "sane"));
        timeRepeatedly("POST /v1/quality/violations", "", Map.of("table", "polls", "check", "sane"));
        timeOnce("POST /v1/quality/profile", "", Map.of("table", "polls"));
        timeOnce("POST /v1/tables/{table}/verify", "polls", "{}");
    }

    private void timeChanges() throws Exception {
        timeRepeatedly("PUT /v1/definitions", "all, unchanged", Map.of("tables", warehouse.readDefinitions()));
        timings.timeAfterWarmUp(registerLabel("PUT /v1/definitions", "one new table"), 3, warehouse::defineUnusedTable);
        timeOnce("DELETE /v1/tables/{table}", warehouse.defineUnusedTable(), "");
        for (String action : List.of("pause", "resume", "rebuild")) {
            timeOnce("POST /v1/tables/{table}/" + action, "chain0_1", "{}");
        }
        timeRepeatedly("PUT /v1/feeds/{table}/files/{path}", "", warehouse.generateCsv(1));
        timeOnce("POST /v1/feeds/{table}/retract", "polls", Map.of("path", warehouse.nextRetractablePath()));
        timeOnce("POST /v1/feeds/{table}/punctuation", "chain0_0", Map.of("before", "2025-01-01T00:00:00Z"));
        warehouse.runWhileHeld(() -> timeOnce("POST /v1/quality/release", "", Map.of("table", "held")));
    }

    private void timeRepeatedly(String endpoint, String variant, Object body) throws Exception {
        timings.timeAfterWarmUp(registerLabel(endpoint, variant), RUNS, () -> call(endpoint, "polls", body));
    }

    private void timeOnce(String endpoint, String table, Object body) throws Exception {
        timings.timeOnce(registerLabel(endpoint, ""), () -> call(endpoint, table, body));
    }

    private void call(String endpoint, String table, Object body) {
        String[] parts = endpoint.replace("{table}", table)
                .replace("{namespace}", "freshet")
                .replace("{path}", ScaledWarehouse.formatPath(1))
                .split(" ", 2);
        api.call(parts[0], parts[1], body).requireSuccess();
    }

    private String registerLabel(String endpoint, String variant) {
        timedEndpoints.add(endpoint);
        return variant.isEmpty() ? endpoint : endpoint + ": " + variant;
    }

    private void requireAllTimed() {
        List<String> missed = api.get("/q/openapi?format=json")
                .requireSuccess()
                .json()
                .get("paths")
                .propertyStream()
                .flatMap(path -> path.getValue()
                        .propertyStream()
                        .map(method -> method.getKey().toUpperCase(Locale.ROOT) + " " + path.getKey()))
                .filter(endpoint -> !timedEndpoints.contains(endpoint))
                .toList();
        if (!missed.isEmpty()) {
            throw new IllegalStateException("These endpoints are not timed: " + missed);
        }
    }
}
