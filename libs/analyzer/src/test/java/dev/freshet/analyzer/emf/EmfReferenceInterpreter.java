package dev.freshet.analyzer.emf;

import dev.freshet.engine.Sql;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What EMF-SQL means, as plain loops over rows, for queries that group by p and m. It makes random queries too. */
final class EmfReferenceInterpreter {
    /** A row of {@code s(p, m, q)}; any value may be null. */
    record Row(@Nullable Long p, @Nullable Long m, @Nullable Long q) {}

    /** A group's key as a row, and its sets of rows so far: first its own, then each variable's. */
    record Group(Row key, List<List<Row>> sets) {}

    record Term(String sql, BiFunction<Group, Row, @Nullable Long> value) {}

    record Condition(String sql, BiPredicate<Group, Row> predicate) {}

    private static final List<String> PREFIXES = List.of("", "X.", "Y.", "Z.");
    private static final Row NO_ROW = new Row(null, null, null);

    private final Random random;
    private final List<Boolean> withinGroup = new ArrayList<>();
    private final List<Condition> conditions = new ArrayList<>();
    private final List<Term> selected = new ArrayList<>();
    private final Optional<Condition> having;

    EmfReferenceInterpreter(Random random) {
        this.random = random;
        int variables = 1 + random.nextInt(3);
        for (int set = 1; set <= variables; set++) {
            withinGroup.add(random.nextBoolean());
            conditions.add(generateCondition(set, 2));
            selected.add(generateAggregate(set));
        }
        selected.add(generateAggregate(random.nextInt(variables + 1)));
        having = Optional.of(generateComparison(generateAggregate(random.nextInt(variables + 1)), generateConstant()))
                .filter(any -> random.nextInt(3) == 0);
    }

    String sql() {
        String declared = IntStream.range(0, conditions.size())
                .mapToObj(i -> (i > 0 && withinGroup.get(i).equals(withinGroup.get(i - 1))
                                ? ", "
                                : withinGroup.get(i) ? " : " : " ; ")
                        + PREFIXES.get(i + 1).charAt(0))
                .collect(Collectors.joining());
        return "SELECT p, m, " + Sql.join(selected, Term::sql) + " FROM s WHERE q IS DISTINCT FROM 4 GROUP BY p, m"
                + declared + " SUCH THAT " + Sql.join(conditions, Condition::sql)
                + having.map(test -> " HAVING " + test.sql()).orElse("");
    }

    List<List<@Nullable Long>> evaluate(List<Row> table) {
        List<Row> rows =
                table.stream().filter(row -> !Objects.equals(row.q(), 4L)).toList();
        List<List<@Nullable Long>> result = new ArrayList<>();
        rows.stream()
                .collect(Collectors.groupingBy(row -> new Row(row.p(), row.m(), null)))
                .forEach((key, own) -> {
                    Group group = new Group(key, new ArrayList<>(List.of(own)));
                    for (int i = 0; i < conditions.size(); i++) {
                        Condition condition = conditions.get(i);
                        group.sets()
                                .add((withinGroup.get(i) ? own : rows)
                                        .stream()
                                                .filter(row ->
                                                        condition.predicate().test(group, row))
                                                .toList());
                    }
                    if (having.isEmpty() || having.get().predicate().test(group, NO_ROW)) {
                        List<@Nullable Long> line = new ArrayList<>(Arrays.asList(key.p(), key.m()));
                        selected.forEach(term -> line.add(term.value().apply(group, NO_ROW)));
                        result.add(line);
                    }
                });
        return result;
    }

    private Condition generateCondition(int set, int depth) {
        if (depth > 0 && random.nextBoolean()) {
            Condition one = generateCondition(set, depth - 1);
            Condition other = generateCondition(set, depth - 1);
            return random.nextInt(3) == 0
                    ? new Condition(
                            "(" + one.sql() + " OR " + other.sql() + ")",
                            one.predicate().or(other.predicate()))
                    : new Condition(
                            one.sql() + " AND " + other.sql(), one.predicate().and(other.predicate()));
        }
        String prefix = PREFIXES.get(set);
        return switch (random.nextInt(4)) {
            case 0 ->
                generateComparison(
                        new Term(prefix + "p", (group, row) -> row.p()),
                        new Term("p", (group, row) -> group.key().p()));
            case 1 ->
                generateComparison(
                        new Term(prefix + "m", (group, row) -> row.m()),
                        new Term(
                                "m - 1",
                                (group, row) -> group.key().m() == null
                                        ? null
                                        : group.key().m() - 1));
            case 2 -> generateComparison(new Term(prefix + "q", (group, row) -> row.q()), generateConstant());
            default ->
                generateComparison(
                        new Term(prefix + "q", (group, row) -> row.q()), generateAggregate(random.nextInt(set)));
        };
    }

    private Condition generateComparison(Term left, Term right) {
        int sign = random.nextInt(3) - 1;
        return new Condition(left.sql() + " " + "<=>".charAt(sign + 1) + " " + right.sql(), (group, row) -> {
            Long one = left.value().apply(group, row);
            Long other = right.value().apply(group, row);
            return one != null && other != null && Long.signum(one - other) == sign;
        });
    }

    private Term generateConstant() {
        long value = random.nextInt(6);
        return new Term(Long.toString(value), (group, row) -> value);
    }

    private Term generateAggregate(int set) {
        String q = PREFIXES.get(set) + "q";
        Function<Group, Stream<Long>> values =
                group -> group.sets().get(set).stream().map(Row::q).filter(Objects::nonNull);
        return switch (random.nextInt(6)) {
            case 0 ->
                new Term("count(" + PREFIXES.get(set) + "*)", (group, row) ->
                        (long) group.sets().get(set).size());
            case 1 ->
                new Term(
                        "count(DISTINCT " + q + ")",
                        (group, row) -> values.apply(group).distinct().count());
            case 2 ->
                new Term(
                        "sum(" + q + ")",
                        (group, row) -> values.apply(group).reduce(Long::sum).orElse(null));
            case 3 ->
                new Term(
                        "min(" + q + ")",
                        (group, row) -> values.apply(group).reduce(Long::min).orElse(null));
            case 4 ->
                new Term(
                        "max(" + q + ") FILTER (WHERE " + q + " < 6)",
                        (group, row) -> values.apply(group)
                                .filter(value -> value < 6)
                                .reduce(Long::max)
                                .orElse(null));
            default ->
                new Term(
                        "sum(coalesce(" + q + ", 7))",
                        (group, row) -> group.sets().get(set).stream()
                                .map(each -> Objects.requireNonNullElse(each.q(), 7L))
                                .reduce(Long::sum)
                                .orElse(null));
        };
    }
}
