package dev.freshet.quality.check;

import dev.freshet.checks.compiler.CheckAttribute;
import dev.freshet.checks.compiler.CheckBinder;
import dev.freshet.checks.compiler.CheckInput;
import dev.freshet.checks.compiler.CompiledCheck;
import dev.freshet.checks.compiler.KeySql;
import dev.freshet.checks.compiler.RowConstraint;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.time.TimePartitioning;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import dev.freshet.quality.engine.JsonRowReader;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The violating rows or groups of a check, in a temporary table. The session's next instance replaces it. */
public final class ViolationSet {
    private static final int MAX_RANGE_COUNT = 256;
    private static final int MAX_EXAMPLE_COUNT = 10;

    /** The total length of the examples, so that those of a very wide table fit in an event. */
    private static final int MAX_EXAMPLES_LENGTH = 100_000;

    private final SqlSession session;
    private final CompiledCheck rule;
    private final CheckInput rows;

    public ViolationSet(SqlSession session, CompiledCheck compiled, CheckInput rows) {
        this.session = session;
        this.rule = compiled;
        this.rows = rows;
        session.execute("CREATE OR REPLACE TEMP TABLE _faults AS " + buildQuery(rows));
    }

    /** A hash that is equal for equal violations. */
    public long computeDigest() {
        return session.queryOne(
                "SELECT (bit_xor(hash(_unit, _violations)) >> 1)::BIGINT FROM _faults", row -> row.getLong(1));
    }

    /** The partitions that hold violations, coarsened to at most {@link #MAX_RANGE_COUNT} ranges. */
    public TimeRanges findPartitions(TimePartitioning partitions) {
        List<TimeRange> spans = session.queryList(
                "SELECT epoch_us(min(_first)), epoch_us(max(_last)) FROM _faults GROUP BY epoch_us(_first) // "
                        + "(SELECT (epoch_us(max(_first)) - epoch_us(min(_first))) // " + MAX_RANGE_COUNT
                        + " + 1 FROM _faults)",
                row -> TimeRange.closed(Times.ofMicros(row.getLong(1)), Times.ofMicros(row.getLong(2))));
        return partitions.roundOutward(new TimeRanges(spans));
    }

    /** Whether any unit has more violations than it has in {@code earlier}. */
    public boolean hasNewViolations(CheckInput earlier) {
        return session.queryOne(
                "SELECT count(*) > 0 FROM _faults LEFT JOIN (" + buildQuery(earlier) + ") AS _before USING (_unit)"
                        + " WHERE _faults._violations > coalesce(_before._violations, 0)",
                row -> row.getBoolean(1));
    }

    public List<Map<String, Object>> readExamples() {
        List<Map<String, Object>> examples = JsonRowReader.readTruncatedRows(
                session, rule.getConstraint().buildExamplesSql(rule, rows, MAX_EXAMPLE_COUNT));
        int count = examples.size();
        while (examples.subList(0, count).toString().length() > MAX_EXAMPLES_LENGTH) {
            count--;
        }
        return examples.subList(0, count);
    }

    private String buildQuery(CheckInput queried) {
        List<CheckAttribute> identity = rule.getConstraint() instanceof RowConstraint
                ? rule.getSchema().columns().stream()
                        .map(CheckBinder::bindAttribute)
                        .toList()
                : rule.getConstraint().grouping();
        List<String> names =
                IntStream.range(0, identity.size()).mapToObj(KeySql::getName).toList();
        return "SELECT " + KeySql.buildHash(names) + " AS _unit, sum(_units - _kept)::BIGINT AS _violations,"
                + " min(_first) AS _first, max(_last) AS _last FROM (" + rule.buildUnitsSql(queried, identity)
                + ") WHERE _kept < _units GROUP BY ALL HAVING count(*) > 0";
    }
}
