package dev.freshet.propagator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.bus.message.Job;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.UpdateMethod;
import dev.freshet.model.propagation.StatePolicy;
import dev.freshet.model.time.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Compares tables that are maintained by key with their SQL after every commit, while files with NULLs, ties and
 * duplicates are added, corrected, retracted, compacted and expired. To search for longer, set {@code -Dseeds=N}, and
 * {@code -DfirstSeed=N} to repeat one.
 */
class KeyedMaintenancePropertyTest extends PropagatorFixture {
    private static final List<String> SOURCES = List.of("polls", "probes");
    private static final int TABLES_PER_SEED = 3;

    /** The rows of each file, by source, as a query. Expiry does not change them. */
    private final Map<String, Map<Long, List<String>>> files = new TreeMap<>();

    private long nextFileId;

    static LongStream getSeeds() {
        long first = Long.getLong("firstSeed", 0);
        return LongStream.range(first, first + Long.getLong("seeds", 2));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void everyOperatorMatchesRecomputation(boolean hasExpiry) {
        long seed = Long.getLong("firstSeed", 0);
        Random random = new Random(seed);
        RandomKeyedQueries queries = new RandomKeyedQueries(random, SOURCES);
        // Each operator runs once, with or without expiry according to the seed.
        List<String> operators = IntStream.range(0, RandomKeyedQueries.OPERATORS.size())
                .filter(i -> ((i + seed) % 2 == 1) == hasExpiry)
                .mapToObj(i -> queries.generate(RandomKeyedQueries.OPERATORS.get(i), 0))
                .toList();
        runHistory(random, operators, hasExpiry, Integer.getInteger("steps", 3));
    }

    @ParameterizedTest
    @MethodSource("getSeeds")
    void compositionsMatchRecomputation(long seed) {
        Random random = new Random(seed);
        List<String> queries = new ArrayList<>();
        List<String> tables = new ArrayList<>(SOURCES);
        boolean hasExpiry = seed % 2 == 1;
        for (int i = 0; i < TABLES_PER_SEED; i++) {
            queries.add(new RandomKeyedQueries(random, List.copyOf(tables)).generate(2));
            tables.add("table" + i);
        }
        runHistory(random, queries, hasExpiry, Integer.getInteger("steps", 4));
    }

    private void runHistory(Random random, List<String> queries, boolean hasExpiry, int stepCount) {
        policy = StatePolicy.ALWAYS;
        Map<String, String> definitions = new TreeMap<>();
        SOURCES.forEach(source -> definitions.put(
                source,
                "{files: '" + source + "/*.csv', columns: {t: timestamp, k: text, v: bigint}, time: t"
                        + (hasExpiry ? ", keep: 1d}" : "}")));
        // With a time column and finite bounds, expiry freezes partitions, and the table no longer equals its SQL.
        IntStream.range(0, queries.size())
                .forEach(i -> definitions.put(
                        "table" + i,
                        (hasExpiry || random.nextBoolean() ? "" : "time: t\npartition: 1d\n") + "sql: |\n"
                                + queries.get(i).indent(2)));
        defineAll(definitions);
        SOURCES.forEach(source -> files.put(source, new TreeMap<>()));
        SOURCES.forEach(source -> writeFile(source, nextFileId++, createRows(random, 0, 36, 25)));
        SOURCES.forEach(source -> writeFile(source, nextFileId++, createRows(random, 24, 48, 15)));
        runJobs(Job.Kind.UPDATE);
        for (int step = 0; step < stepCount; step++) {
            for (String source : SOURCES) {
                if (random.nextInt(4) > 0) {
                    changeSource(random, source, 48 + step * 6);
                }
            }
            if (step == 0 || random.nextBoolean()) {
                runJobs(Job.Kind.TIDY);
            }
            runJobs(Job.Kind.UPDATE);
            for (int i = 0; i < queries.size(); i++) {
                assertMatchesAllFiles("table" + i, "step " + step + " of " + queries.get(i));
            }
        }
        assertThat(SOURCES.stream()
                        .anyMatch(source ->
                                !Times.isLimit(getDirectory(source).marks().floor())))
                .isEqualTo(hasExpiry);
    }

    private void changeSource(Random random, String source, int hour) {
        Instant floor = getDirectory(source).marks().floor();
        int firstHour = (int) Math.max(
                0,
                Duration.between(Instant.parse("2025-01-01T00:00:00Z"), floor).toHours());
        List<Long> unexpired = files.get(source).entrySet().stream()
                .filter(file -> file.getValue().stream()
                        .allMatch(row -> Integer.parseInt(row.substring(1, row.indexOf(','))) >= firstHour))
                .map(Map.Entry::getKey)
                .toList();
        int action = random.nextInt(unexpired.size() < 2 ? 2 : 5);
        if (action < 2) {
            writeFile(
                    source,
                    nextFileId++,
                    createRows(random, action == 0 ? hour - 3 : firstHour, hour + 6, 1 + random.nextInt(8)));
            return;
        }
        long id = unexpired.get(random.nextInt(unexpired.size()));
        List<String> rows = new ArrayList<>(files.get(source).get(id));
        rows.removeIf(row -> action == 2 || random.nextInt(3) == 0);
        rows.addAll(createRows(random, firstHour, hour, action == 2 ? 0 : 2));
        writeFile(source, id, rows);
    }

    private static List<String> createRows(Random random, int firstHour, int endHour, int count) {
        List<String> rows = new ArrayList<>();
        while (rows.size() < count) {
            rows.add(
                    !rows.isEmpty() && random.nextInt(8) == 0
                            ? rows.get(rows.size() - 1)
                            : "(%d, %s, %s)"
                                    .formatted(
                                            firstHour + random.nextInt(Math.max(1, (endHour - firstHour) / 2)) * 2,
                                            List.of("'a'", "'a'", "'b'", "'c'", "NULL")
                                                    .get(random.nextInt(5)),
                                            random.nextInt(8) == 0 ? "NULL" : random.nextInt(10)));
        }
        return rows;
    }

    private void writeFile(String source, long id, List<String> rows) {
        files.get(source).put(id, rows);
        replaceFile(source, id, selectRows(rows));
    }

    private static String selectRows(List<String> rows) {
        return "SELECT TIMESTAMP '2025-01-01' + to_hours(h) AS t, k::VARCHAR AS k, v::BIGINT AS v FROM (VALUES (-1, NULL, NULL)"
                + rows.stream().map(row -> ", " + row).collect(Collectors.joining())
                + ") AS file(h, k, v) WHERE h >= 0";
    }

    private void assertMatchesAllFiles(String name, String description) {
        Map<String, String> allRows = new HashMap<>();
        files.forEach((source, byId) -> allRows.put(
                source, selectRows(byId.values().stream().flatMap(List::stream).toList())));
        assertThat(getPropagation(name).findError()).as(description).isEmpty();
        assertThat(queryRows("FROM " + name))
                .as(description)
                .containsExactlyInAnyOrderElementsOf(
                        queryRows(getTable(name).sql().orElseThrow(), allRows));
        // A broken rule must not hide behind the fallback to recomputation. Only restored rows may cause another build.
        long restorationCount = SOURCES.stream()
                .flatMap(source -> getCommits(source).stream())
                .flatMap(commit -> commit.getChanges(Change.RestoreFloor.class))
                .count();
        List<UpdateMethod> methods = getCommits(name).stream()
                .flatMap(commit -> commit.work().stream())
                .map(Commit.WorkStatistics::method)
                .filter(method -> method != UpdateMethod.DELTA)
                .toList();
        assertThat(methods)
                .as(description)
                .containsOnly(UpdateMethod.BUILD)
                .hasSizeLessThanOrEqualTo(1 + (int) restorationCount);
    }
}
