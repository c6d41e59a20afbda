package dev.freshet.analyzer.prune;

import static dev.freshet.analyzer.validation.AnalyzerFixtures.VALIDATOR;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.analyzer.demand.RandomQueryGenerator;
import dev.freshet.analyzer.validation.ValidatedQuery;
import dev.freshet.engine.Sql;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.schema.Column;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs random queries over the objects that pruning leaves and over all, on the real engine. */
class ObjectPrunerPropertyTest {
    private static final List<String> TEXTS = List.of(
            "",
            "05",
            "5",
            "R",
            "r1",
            "r1%",
            "r2",
            "é",
            "\uFFFD",
            "\uD83D\uDE00",
            "z".repeat(300),
            "z".repeat(255) + "éé");
    private static final List<String> NUMBERS =
            List.of("-1", "0", "0.1", "0.10", "1", "1.004", "1.4", "2", "5", "10", "9e0");
    private static ParquetTableFixture tables;

    @BeforeAll
    static void createTables(@TempDir Path directory) {
        tables = new ParquetTableFixture(directory);
        Random random = new Random(1);
        List<Column> current = ParquetTableFixture.SCHEMA.columns();
        List<Column> fewer = current.stream()
                .filter(column -> !Set.of("s", "e").contains(column.name()))
                .toList();
        Map<String, String> oldTypes = Map.of("k", "VARCHAR", "s", "INTEGER", "day", "TIMESTAMP", "n", "DOUBLE");
        List<Column> retyped = current.stream()
                .map(column ->
                        new Column(column.id(), column.name(), oldTypes.getOrDefault(column.name(), column.type())))
                .toList();
        for (int i = 0; i < 36; i++) {
            List<Column> columns = i % 9 == 7 ? fewer : i % 9 == 8 ? retyped : current;
            Instant around = RandomQueryGenerator.generateTime(random);
            List<String> rows = Stream.generate(() -> generateRow(random, around, columns.equals(retyped)))
                    .limit(1 + random.nextInt(3))
                    .toList();
            tables.addObject(i % 2 == 0 ? "a" : "b", columns, String.join(" UNION ALL ", rows));
        }
    }

    @AfterAll
    static void closeTables() {
        tables.close();
    }

    @Test
    void preservesResultsOfRandomQueries() {
        assertResultsPreserved(
                random -> new RandomQueryGenerator(
                                random,
                                () -> "(SELECT " + pickOne(random, "t", "t", "t", "e", "day") + " AS t, k, v FROM "
                                        + pickOne(random, "a", "b") + " WHERE "
                                        + (random.nextInt(3) == 0
                                                ? generatePredicate(random, Constant::toLiteral)
                                                : "true")
                                        + ")",
                                query -> random.nextInt(4) == 0
                                        ? query
                                        : "FROM (" + query + ") WHERE " + generateOuterPredicate(random))
                        .generateQuery(),
                List.of());
    }

    @Test
    void preservesResultsOfRandomPredicates() {
        List<Object> parameters = new ArrayList<>();
        assertResultsPreserved(
                random -> {
                    parameters.clear();
                    Function<Constant, String> written = constant -> {
                        if (random.nextBoolean()) {
                            return constant.toLiteral();
                        }
                        parameters.add(constant.value());
                        return "$" + parameters.size();
                    };
                    String one = generatePredicate(random, written);
                    return "FROM a WHERE " + pickOne(random, "", "NOT ") + "(" + one
                            + (random.nextBoolean()
                                    ? ""
                                    : pickOne(random, " AND ", " OR ") + generatePredicate(random, written))
                            + ")";
                },
                parameters);
    }

    private static void assertResultsPreserved(Function<Random, String> queries, List<?> parameters) {
        List<String> failures = new ArrayList<>();
        int prunedCount = 0;
        for (int seed = RandomQueryGenerator.FIRST_SEED;
                seed < RandomQueryGenerator.FIRST_SEED + RandomQueryGenerator.ROUNDS;
                seed++) {
            ValidatedQuery query = VALIDATOR.validateQuery(queries.apply(new Random(seed * 7919L)));
            Map<String, List<DataObject>> selected = tables.listPrunedObjects(query, parameters, Instant.now());
            try {
                if (!selected.equals(tables.listAllObjects(query))) {
                    List<String> expected = tables.runQuery(query, parameters, tables.listAllObjects(query));
                    if (!tables.runQuery(query, parameters, selected).equals(expected)) {
                        failures.add("seed " + seed + ": " + query.getSql() + " with " + parameters);
                    }
                    prunedCount += expected.isEmpty() ? 0 : 1;
                }
            } catch (FreshetException e) {
                // The engine cannot run every nesting of correlated subqueries.
                assertThat(e.code())
                        .as("%s: %s", query.getSql(), e.getMessage())
                        .isEqualTo(ErrorCode.INVALID_SQL);
            }
        }
        assertThat(failures).isEmpty();
        assertThat(prunedCount)
                .as("queries that were pruned and had rows")
                .isGreaterThan(RandomQueryGenerator.ROUNDS / 5);
    }

    private record Constant(Object value) {
        String toLiteral() {
            return value instanceof String text
                    ? Sql.quoteString(text)
                    : value instanceof Double ? value + "e0" : value.toString();
        }
    }

    private static String generatePredicate(Random random, Function<Constant, String> written) {
        String column = pickOne(random, "t", "e", "day", "k", "v", "s", "s", "x", "f", "n", "up");
        Supplier<String> constant = () -> written.apply(new Constant(
                switch (column) {
                    case "t", "e", "day" -> generateTimeText(random);
                    case "s" -> pickOne(random, TEXTS);
                    case "up" -> random.nextBoolean();
                    default -> {
                        BigDecimal number = new BigDecimal(pickOne(random, NUMBERS));
                        yield pickOne(
                                random,
                                List.of(number, number.doubleValue(), number.longValue(), number.toPlainString()));
                    }
                }));
        return switch (random.nextInt(7)) {
            case 0 -> column + pickOne(random, " IS NULL", " IS NOT NULL");
            case 1 -> column + " BETWEEN " + constant.get() + " AND " + constant.get();
            case 2 -> column + " IN (" + constant.get() + ", " + constant.get() + ")";
            case 3 -> constant.get() + pickOperator(random) + column;
            case 4 ->
                pickOne(
                        random,
                        "s LIKE 'r1%'",
                        "s LIKE '_5'",
                        "starts_with(s, 'zz')",
                        "up",
                        "s COLLATE nocase = 'r'",
                        "e < t",
                        "year(e) = 2024",
                        "year(t) > 2023",
                        "year(day) <= 2024");
            default -> column + pickOperator(random) + constant.get();
        };
    }

    private static String generateOuterPredicate(Random random) {
        String time =
                pickOne(random, "", "DATE ", "TIMESTAMP ", "TIMESTAMPTZ ") + Sql.quoteString(generateTimeText(random));
        String operand = new RandomQueryGenerator(random, String::new, query -> query)
                .expandTemplate(pickOne(random, "t", "<time:t>"));
        return pickOne(
                random,
                "k = 1",
                "k IS NULL",
                "t IS NULL OR k > 1",
                "t::DATE = " + time,
                operand + pickOperator(random) + time,
                operand + pickOperator(random) + time);
    }

    private static String generateTimeText(Random random) {
        String text = RandomQueryGenerator.generateTime(random).toString();
        return pickOne(
                random,
                text,
                text.substring(0, 10),
                text.replace("Z", "+05:00"),
                text.replace("Z", "").replace('T', ' '));
    }

    private static String generateRow(Random random, Instant around, boolean retyped) {
        UnaryOperator<String> orNull = value -> random.nextInt(6) == 0 ? "NULL" : value;
        Supplier<String> number = () -> orNull.apply(pickOne(random, NUMBERS));
        Supplier<String> real =
                () -> random.nextInt(8) == 0 ? pickOne(random, "'nan'", "'inf'", "'-inf'") + "::DOUBLE" : number.get();
        return "SELECT " + Sql.formatTimestamp(around.plus(Duration.ofMinutes(30L * random.nextInt(3)))) + " AS t, "
                + orNull.apply(pickOne(random, "0", "1", "2", "10")) + " AS k, " + random.nextInt(12) + " AS v, "
                + orNull.apply(Sql.formatTimestamp(RandomQueryGenerator.generateTime(random))) + " AS e, "
                + orNull.apply(Sql.formatTimestamp(around)) + " AS day, "
                + orNull.apply(retyped ? pickOne(random, "5", "10") : Sql.quoteString(pickOne(random, TEXTS)))
                + " AS s, "
                + real.get() + " AS x, " + real.get() + " AS f, " + number.get() + " AS n, "
                + orNull.apply(pickOne(random, "true", "false")) + " AS up";
    }

    private static String pickOperator(Random random) {
        return pickOne(random, " = ", " <> ", " < ", " <= ", " > ", " >= ");
    }

    private static String pickOne(Random random, String... choices) {
        return pickOne(random, List.of(choices));
    }

    private static <T> T pickOne(Random random, List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
