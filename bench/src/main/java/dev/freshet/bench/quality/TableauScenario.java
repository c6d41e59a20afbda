package dev.freshet.bench.quality;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.bench.BenchOptions;
import dev.freshet.bench.BenchReport;
import dev.freshet.bench.Samples;
import dev.freshet.bench.Scenario;
import dev.freshet.engine.SqlEngine;
import dev.freshet.engine.SqlSession;
import dev.freshet.testkit.Project;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A fail tableau over six attributes with 1.2 million combinations, on demand and by plain greedy. */
public final class TableauScenario implements Scenario {
    private static final List<String> BY = List.of("router", "iface", "kind", "vendor", "service", "hour");
    private static final double CONFIDENCE = 0.2;
    private static final double VIOLATIONS = 0.98;

    /** Six faults of different widths, and one row in a thousand wrong by chance. */
    private static final String ROWS = """
            make_timestamp(i * 1000) AS seen_at, 'r' || hash(i) % 500 AS router, 'if' || hash(i, 1) % 20 AS iface,
            if(hash(i) % 500 < 25, 'backbone', 'edge') AS kind, 'v' || hash(i) % 500 % 4 AS vendor,
            's' || hash(i, 2) % 5 AS service, (hash(i, 3) % 24)::INT AS hour,
            NOT (kind = 'backbone' OR router = 'r105' OR hour = 10 OR (vendor = 'v1' AND service = 's2')
                 OR (iface = 'if7' AND service = 's4') OR (iface = 'if3' AND vendor = 'v2' AND service = 's0')
                 OR hash(i, 4) % 1000 = 0) AS ok""";

    @Override
    public String getName() {
        return "tableau";
    }

    @Override
    public String getDescription() {
        return "A fail tableau over six attributes beside plain greedy (rows=10000000)";
    }

    @Override
    public void run(BenchOptions options, BenchReport report) throws Exception {
        long rows = options.getLong("rows", 10_000_000);
        List<Long> actual = new ArrayList<>();
        Samples onDemand;
        try (GeneratedTable table = new GeneratedTable(
                "tableau",
                rows,
                "router: text, iface: text, kind: text, vendor: text, service: text, hour: int, ok: boolean",
                ROWS)) {
            Map<String, Object> body = Map.of(
                    "table",
                    "t",
                    "check",
                    Map.of("assert", "ok"),
                    "by",
                    BY,
                    "confidence",
                    CONFIDENCE,
                    "violations",
                    VIOLATIONS);
            onDemand = Samples.of(1, 3, () -> {
                actual.clear();
                for (JsonNode pattern :
                        table.postQualityRequest("tableau", body).path("patterns")) {
                    actual.add(pattern.path("units").asLong());
                }
            });
            table.reportMemory(report);
        }
        try (SqlEngine engine = GeneratedTable.openEngine(Project.getRoot().resolve("bench/target"));
                SqlSession session = engine.openSession()) {
            session.execute("CREATE TABLE t AS SELECT " + ROWS + " FROM range(" + rows + ") AS numbers(i)");
            List<Long> expected = new ArrayList<>();
            double plain = Samples.measureMillis(() -> expected.addAll(runPlainGreedy(session)));
            if (!actual.equals(expected)) {
                throw new IllegalStateException(
                        "The patterns cover " + actual + " rows, and plain greedy's " + expected);
            }
            report.printLine("patterns", Integer.toString(actual.size()));
            report.printWithMaximum("on demand, over HTTP", onDemand.getMedian() / 1000, 5, "s");
            report.printFigure("plain greedy, on rows in memory", plain / 1000, "s");
            report.printWithMinimum("on demand against plain greedy", plain / onDemand.getMedian(), 10, "x");
        }
    }

    /**
     * Lists every admissible pattern once, and subtracts from each the rows that a chosen one covers. Returns the
     * chosen patterns' sizes.
     */
    private static List<Long> runPlainGreedy(SqlSession session) {
        String by = String.join(", ", BY);
        session.execute("CREATE TABLE cells AS SELECT " + by
                + ", count(*) AS n, count_if(NOT ok)::BIGINT AS bad FROM t GROUP BY ALL");
        session.execute(
                "CREATE TABLE candidates AS SELECT %1$s, bit_count(grouping(%1$s)) AS wildcards, sum(n)::BIGINT AS units, sum(bad)::BIGINT AS gain FROM cells GROUP BY CUBE (%1$s) HAVING 1 - sum(bad) / sum(n) <= %2$s"
                        .formatted(by, CONFIDENCE));
        double remainingViolations =
                VIOLATIONS * session.queryOne("SELECT sum(bad) FROM cells", row -> row.getDouble(1));
        String matches = formatForEachAttribute(" AND ", "(best.%1$s IS NULL OR best.%1$s = cells.%1$s)");
        List<Long> sizes = new ArrayList<>();
        while (remainingViolations > 0) {
            session.execute(
                    "CREATE OR REPLACE TABLE best AS FROM candidates ORDER BY gain DESC, wildcards DESC LIMIT 1");
            sizes.add(session.queryOne("SELECT units FROM best", row -> row.getLong(1)));
            remainingViolations -= session.queryOne("SELECT gain FROM best", row -> row.getDouble(1));
            session.execute(
                    "UPDATE candidates SET gain = gain - lost FROM (SELECT %1$s, sum(bad) AS lost FROM (SELECT cells.* FROM cells, best WHERE %2$s) GROUP BY CUBE (%1$s)) AS covered WHERE %3$s"
                            .formatted(
                                    by,
                                    matches,
                                    formatForEachAttribute(
                                            " AND ", "covered.%1$s IS NOT DISTINCT FROM candidates.%1$s")));
            session.execute("DELETE FROM cells USING best WHERE " + matches);
        }
        return sizes;
    }

    private static String formatForEachAttribute(String separator, String template) {
        return BY.stream().map(attribute -> template.replace("%1$s", attribute)).collect(Collectors.joining(separator));
    }
}
