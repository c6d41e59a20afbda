package dev.freshet.quality;

import dev.freshet.engine.SqlSession;
import java.util.Collections;
import java.util.Map;
import java.util.stream.Collectors;

/** Distributions on which naive estimates of the confidence of the dependency from x to y are wrong. */
public enum GroupDistribution {
    PAIRS("i // 2", "if(hash(i // 2) % 2 = 0, i % 2, 0)"),
    ZIPF("floor(exp(hash(i) % 100000 / 10000.0))", "if(hash(i, 1) % 5 = 0, hash(i, 2) % 4, 0)"),
    ONE_GIANT_GROUP("if(i % 2 = 0, -1, i)", "hash(i) % 3"),
    MEDIUM_AND_SINGLETON("if(i % 3 = 0, -i, i // 60)", "if(hash(i) % 4 = 0, hash(i, 1) % 9, 0)"),
    DRIFT("i % 10000", "i // 31000"),
    ALL_DISTINCT("i", "hash(i) % 2");

    public static final int ROW_COUNT = 60_000;

    private final String x;
    private final String y;

    GroupDistribution(String x, String y) {
        this.x = x;
        this.y = y;
    }

    /** One row a second from 1970 on. */
    public String buildQuery() {
        return "SELECT make_timestamp(i * 1000000) AS seen_at, (" + x + ")::BIGINT AS x, (" + y
                + ")::BIGINT AS y FROM range(" + ROW_COUNT + ") AS numbers(i)";
    }

    /** The confidence by its definition, counted in Java. */
    public static double computeExpectedConfidence(SqlSession session, String query) {
        Map<Long, Map<Long, Long>> groups =
                session.queryList(query, row -> Map.entry(row.getLong("x"), row.getLong("y"))).stream()
                        .collect(Collectors.groupingBy(
                                Map.Entry::getKey, Collectors.groupingBy(Map.Entry::getValue, Collectors.counting())));
        long kept = groups.values().stream()
                .mapToLong(counts -> Collections.max(counts.values()))
                .sum();
        return (double) kept
                / groups.values().stream()
                        .flatMap(counts -> counts.values().stream())
                        .mapToLong(n -> n)
                        .sum();
    }
}
