package dev.freshet.quality.tableau;

import dev.freshet.checks.Tableau;
import dev.freshet.checks.ViolationCount;
import dev.freshet.checks.compiler.CheckAttribute;
import dev.freshet.checks.compiler.CheckInput;
import dev.freshet.checks.compiler.CompiledCheck;
import dev.freshet.checks.compiler.KeySql;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.quality.engine.JsonRowReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a check aggregated into cells. The decoded values are in temporary tables, which the session's next
 * instance replaces.
 */
public final class TableauInput {
    /** With ten attributes these take about 300 MB. */
    private static final int MAX_CELL_COUNT = 5_000_000;

    private final SqlSession session;
    private final List<CheckAttribute> by;
    private final CellTable cells;
    private final Optional<OrderedAttribute> ordering;

    /**
     * Fails with {@code limit_exceeded} if the attributes have too many combinations.
     *
     * @param ordered the attribute on which patterns may hold ranges
     */
    TableauInput(
            SqlSession session,
            CompiledCheck compiled,
            CheckInput rows,
            List<CheckAttribute> by,
            Optional<CheckAttribute> ordered) {
        this.session = session;
        this.by = by;
        List<CheckAttribute> keys = compiled.getKeys(by);
        session.execute("CREATE OR REPLACE TEMP TABLE _cells AS SELECT "
                + KeySql.joinIndexed(by, i -> KeySql.getName(keys.indexOf(by.get(i))) + " AS _c" + i + ", ", "")
                + "sum(_units)::BIGINT AS _n, sum(_units - _kept)::BIGINT AS _violations FROM ("
                + compiled.buildUnitsSql(rows, by)
                + ") GROUP BY ALL HAVING count(*) > 0 LIMIT " + (MAX_CELL_COUNT + 1));
        int size = session.queryOne("SELECT count(*) FROM _cells", row -> row.getInt(1));
        if (size > MAX_CELL_COUNT) {
            throw new FreshetException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "The attributes " + by.stream().map(CheckAttribute::name).toList() + " have more than "
                            + MAX_CELL_COUNT
                            + " combinations of values. Name fewer or coarser ones in `by`, or a shorter time range.");
        }
        for (int i = 0; i < by.size(); i++) {
            session.execute("CREATE OR REPLACE TEMP TABLE _values" + i + " AS SELECT _value, (row_number() OVER"
                    + " (ORDER BY _value NULLS LAST) - 1)::INTEGER AS _code FROM (SELECT DISTINCT _c" + i
                    + " AS _value FROM _cells)");
        }
        this.cells = readCells(size);
        this.ordering = ordered.map(by::indexOf)
                .map(i -> new OrderedAttribute(
                        i, session.queryOne("SELECT count(_value) FROM _values" + i, row -> row.getInt(1))));
    }

    public CellTable getCells() {
        return cells;
    }

    public Tableau mineTableau(TableauGoal goal) {
        return decodeCover(findCover(goal));
    }

    PatternCover findCover(TableauGoal goal) {
        return TableauSearch.findCover(cells, ordering, goal);
    }

    Tableau decodeCover(PatternCover cover) {
        List<Map<Integer, Object>> values = IntStream.range(0, by.size())
                .mapToObj(i -> readValues(i, cover))
                .toList();
        double units = (double) cells.getTotal().units();
        List<Tableau.Pattern> patterns = new ArrayList<>();
        for (PatternCover.SelectedPattern pattern : cover.patterns()) {
            Map<String, Object> constants = new LinkedHashMap<>();
            pattern.codeRanges()
                    .forEach((i, span) -> constants.put(by.get(i).name(), decodeRange(values.get(i), span)));
            ViolationCount count = pattern.count();
            patterns.add(new Tableau.Pattern(
                    constants,
                    (double) count.units() / units,
                    count.getConfidence().orElseThrow(),
                    count.units(),
                    count.violations()));
        }
        return new Tableau(
                by.stream().map(CheckAttribute::name).toList(),
                patterns,
                units == 0
                        ? Optional.empty()
                        : Optional.of((double) cover.covered().units() / units),
                cover.covered().getConfidence(),
                cover.complete());
    }

    private static @Nullable Object decodeRange(Map<Integer, Object> values, PatternCover.CodeRange span) {
        if (span.low() == span.high()) {
            return values.get(span.low());
        }
        Map<String, Object> range = new LinkedHashMap<>();
        range.put("from", values.get(span.low()));
        range.put("to", values.get(span.high()));
        return range;
    }

    private CellTable readCells(int size) {
        String coded = "SELECT " + KeySql.joinIndexed(by, i -> "_values" + i + "._code, ", "")
                + "_n, _violations FROM _cells"
                + KeySql.joinIndexed(
                        by,
                        i -> " JOIN _values" + i + " ON _c" + i + " IS NOT DISTINCT FROM _values" + i + "._value",
                        "");
        return session.queryStream(coded, List.of(), result -> {
            CellTable cellTable = new CellTable(by.size(), size);
            int[] codes = new int[by.size()];
            while (result.next()) {
                for (int i = 0; i < codes.length; i++) {
                    codes[i] = result.getInt(i + 1);
                }
                cellTable.add(
                        codes, new ViolationCount(result.getLong(codes.length + 1), result.getLong(codes.length + 2)));
            }
            return cellTable;
        });
    }

    private Map<Integer, Object> readValues(int attribute, PatternCover cover) {
        List<Integer> codes = cover.patterns().stream()
                .flatMap(pattern -> Stream.ofNullable(pattern.codeRanges().get(attribute)))
                .flatMap(span -> Stream.of(span.low(), span.high()))
                .toList();
        Map<Integer, Object> values = new HashMap<>();
        return session.queryStream(
                "SELECT _code, _value FROM _values" + attribute + " WHERE _code IN " + codes, List.of(), result -> {
                    while (result.next()) {
                        values.put(result.getInt(1), JsonRowReader.readValue(result, 2));
                    }
                    return values;
                });
    }
}
