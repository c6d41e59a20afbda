package dev.freshet.checks.compiler;

import dev.freshet.engine.Sql;
import dev.freshet.model.definition.Check;
import dev.freshet.model.time.TimePartitioning;
import dev.freshet.model.time.Times;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Each group must satisfy an aggregate condition. NULL counts as satisfied.
 *
 * <p>A source that sends no rows forms no group. So if the grouping has a time and the condition is false for an empty
 * input, each source is expected in every slot after its first, and a missing slot is a violating group.
 */
public record AggregateConstraint(List<CheckAttribute> grouping, String having, boolean expectsRows)
        implements CompiledConstraint {
    /** More expected than observed groups by this factor indicates event data without a schedule. */
    private static final int MAX_EXPECTED_PER_OBSERVED = 1_000;

    static AggregateConstraint of(Check.GroupCondition aggregate, CheckBinder binder) {
        List<CheckAttribute> grouping = binder.bindAttributes("group", aggregate.group());
        String having = binder.bindHaving(aggregate.having(), grouping);
        return new AggregateConstraint(
                grouping,
                having,
                grouping.stream().anyMatch(CheckAttribute::isTemporal) && binder.isFalseForEmptyInput(having));
    }

    @Override
    public String buildUnitsSql(CompiledCheck compiled, CheckInput rows, List<CheckAttribute> keys) {
        String observed = "SELECT " + KeySql.buildSelectPrefix(keys) + "1 AS _units, (" + having
                + " IS NOT FALSE)::INTEGER AS _kept, min("
                + compiled.buildTimeSql() + ") AS _first, max(" + compiled.buildTimeSql()
                + ") AS _last, count(*) AS _rows FROM "
                + compiled.buildSourceSql(rows)
                + (keys.isEmpty()
                        ? " HAVING count(*) > 0"
                        : " GROUP BY " + KeySql.joinIndexed(keys, i -> "" + (i + 1), ", "));
        String groups = expectsRows
                ? "FROM _seen UNION ALL BY NAME " + buildMissingGroupsSql(compiled, rows, keys)
                : "FROM _seen";
        return "FROM (WITH _seen AS (" + observed + ") FROM (" + groups + ") WHERE "
                + buildClosedGroupCondition(compiled, rows) + ")";
    }

    @Override
    public String buildExamplesSql(CompiledCheck compiled, CheckInput rows, int limit) {
        return "SELECT "
                + KeySql.joinIndexed(
                        grouping,
                        i -> KeySql.getName(i) + " AS "
                                + Sql.quoteIdentifier(grouping.get(i).name()) + ", ",
                        "")
                + "_rows AS \"count(*)\" FROM (" + buildUnitsSql(compiled, rows, grouping)
                + ") WHERE _kept = 0 ORDER BY ALL LIMIT "
                + limit;
    }

    private String buildMissingGroupsSql(CompiledCheck compiled, CheckInput rows, List<CheckAttribute> keys) {
        String slotKey = findSlotKey(compiled).orElseThrow();
        List<String> times = new ArrayList<>();
        List<String> sources = new ArrayList<>();
        for (int i = 0; i < keys.size(); i++) {
            (keys.get(i).isTemporal() ? times : sources).add(KeySql.getName(i));
        }
        String slots = "SELECT " + String.join(", ", times) + ", min(_first) AS _first FROM (FROM _seen"
                + buildEmptySlotsSql(compiled, rows, keys, slotKey) + ") GROUP BY ALL";
        String known = "SELECT " + KeySql.joinIndexed(sources, i -> sources.get(i) + ", ", "") + "min(" + slotKey
                + ") AS _since FROM _seen GROUP BY ALL";
        String sizeGuard =
                "(SELECT CASE WHEN (SELECT count(*) FROM _slots) * (SELECT count(*) FROM _known) > 1000000 + "
                        + MAX_EXPECTED_PER_OBSERVED
                        + " * count(*) THEN error('Most groups have no rows in most slots; group by a"
                        + " wider time bucket, or write the condition so that it is true of no rows.') ELSE true END FROM _seen)";
        String same = KeySql.buildKeyMatch(keys, "_due", "_seen");
        return "(WITH _slots AS (" + slots + "), _known AS (" + known + ") SELECT " + KeySql.buildNamePrefix(keys)
                + "1 AS _units, 0 AS _kept, _first, _first AS _last, 0 AS _rows FROM (FROM (FROM _slots WHERE "
                + sizeGuard
                + ") JOIN _known ON " + slotKey + " >= _since) AS _due ANTI JOIN _seen ON " + same + ")";
    }

    /** Slots without any row cannot be observed, and are generated if the time attribute is a plain bucket. */
    private static String buildEmptySlotsSql(
            CompiledCheck compiled, CheckInput rows, List<CheckAttribute> keys, String slotKey) {
        Optional<TimePartitioning> grid = compiled.getGroupExtent().flatMap(GroupExtent::findPartitioning);
        if (grid.isEmpty() || keys.stream().filter(CheckAttribute::isTemporal).count() > 1) {
            return "";
        }
        String step = grid.get() instanceof TimePartitioning.Months months
                ? "to_months(" + months.count() + ")"
                : "to_microseconds(" + grid.get().getMaxPartitionLength().dividedBy(Times.TICK) + ")";
        String last = rows.focus()
                .findSpan()
                .filter(span -> !Times.isLimit(span.end()))
                .map(span -> Sql.formatTimestamp(span.getLastInstant()))
                .orElse("max(" + slotKey + ")::TIMESTAMP");
        return " UNION ALL BY NAME SELECT _first::"
                + compiled.getGroupExtent().orElseThrow().slot().type() + " AS " + slotKey
                + ", _first FROM (SELECT unnest(generate_series(min(" + slotKey + ")::TIMESTAMP, " + last + ", " + step
                + ")) AS _first FROM _seen)";
    }

    /**
     * Selects the groups to evaluate. If the slot derives from the table's time column, the focus holds only closed
     * slots. Otherwise the slot of the last row before the edge, and all later slots, are open.
     */
    private String buildClosedGroupCondition(CompiledCheck compiled, CheckInput rows) {
        if (compiled.getGroupExtent().isPresent()) {
            return Sql.formatRangeCondition("_first", rows.focus());
        }
        return findSlotKey(compiled)
                .flatMap(slot -> rows.closedBefore()
                        .map(edge -> "(" + slot + " >= (SELECT min(" + slot + ") FROM _seen WHERE _last >= (SELECT"
                                + " coalesce(max(_first), min(" + Sql.formatTimestamp(Times.BEGINNING)
                                + ")) FROM _seen WHERE _first <= "
                                + Sql.formatTimestamp(edge) + "))) IS NOT TRUE"))
                .orElse("true");
    }

    /** The key that holds a group's time. */
    private Optional<String> findSlotKey(CompiledCheck compiled) {
        return compiled.getGroupExtent()
                .map(GroupExtent::slot)
                .or(() -> grouping.stream().filter(CheckAttribute::isTemporal).findFirst())
                .map(slot -> KeySql.getName(grouping.indexOf(slot)));
    }
}
