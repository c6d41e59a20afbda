package dev.freshet.analyzer.prune;

import dev.freshet.analyzer.demand.ScanPredicate;
import dev.freshet.analyzer.demand.ValueConstraint;
import dev.freshet.engine.SqlType;
import dev.freshet.engine.parquet.ParquetWriter;
import dev.freshet.engine.parquet.StatisticsTimeParser;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.feed.LandedObjects;
import dev.freshet.model.schema.Column;
import dev.freshet.model.schema.Schema;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.model.time.Times;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Determines from an object's time range and statistics whether it may contain a required row. Not thread-safe. */
final class ObjectFilter {
    private final Schema schema;
    private final Map<String, Boolean> isCurrentByLayout = new HashMap<>();

    ObjectFilter(Schema schema) {
        this.schema = schema;
    }

    /** The time ranges of the required rows. */
    TimeRanges getRequiredTimes(ScanPredicate predicate) {
        return schema.findTimeColumn()
                .map(time -> predicate.constraints().get(time.name()))
                .map(ValueConstraint::times)
                .orElse(TimeRanges.ALL);
    }

    boolean mayContainMatch(DataObject object, ScanPredicate predicate) {
        if (!getRequiredTimes(predicate).overlaps(object.range())) {
            return false;
        }
        for (Column column : LandedObjects.isLanded(object) ? List.<Column>of() : schema.columns()) {
            ValueConstraint constraint = predicate.constraints().get(column.name());
            if (constraint != null
                    && !schema.time().filter(column.name()::equalsIgnoreCase).isPresent()
                    && !mayContainMatch(object, column, constraint)) {
                return false;
            }
        }
        return true;
    }

    private boolean mayContainMatch(DataObject object, Column column, ValueConstraint constraint) {
        DataObject.ColumnStatistics statistics = object.statistics().get(column.id());
        if (statistics == null) {
            return constraint.isNull();
        }
        SqlType type = SqlType.parse(column.type());
        boolean isText = type.equals(SqlType.VARCHAR);
        if (!(isText || type.isTime() || type.isNumeric() || type.equals(SqlType.BOOLEAN))
                || !hasCurrentTypes(object)) {
            return true;
        }
        if (constraint.isNull() || statistics.nullCount() == object.rows()) {
            return constraint.isNull() && statistics.nullCount() > 0;
        }
        if (type.isTime()) {
            Instant min = statistics.min().flatMap(StatisticsTimeParser::parse).orElse(Times.BEGINNING);
            Instant max = statistics.max().flatMap(StatisticsTimeParser::parse).orElse(Times.END);
            return constraint.times().overlaps(TimeRange.closed(min, max));
        }
        Function<String, Optional<Object>> value = isText ? Optional::of : ObjectFilter::parseNumber;
        return constraint
                .ranges()
                .overlaps(statistics.min().flatMap(value), statistics.max().flatMap(value));
    }

    /**
     * Statistics are ordered by the type that a column had when it was written. The types are known to be current if
     * the object's layout is that of the current columns, without those that were added since.
     */
    private boolean hasCurrentTypes(DataObject object) {
        return isCurrentByLayout.computeIfAbsent(
                object.layout(),
                layout -> layout.equals(
                        ParquetWriter.computeLayout(Stream.concat(schema.columns().stream(), Stream.of(Column.FILE_ID))
                                .filter(column -> object.statistics().containsKey(column.id()))
                                .toList())));
    }

    /** Empty for an infinity. */
    private static Optional<Object> parseNumber(String text) {
        try {
            return Optional.of(
                    text.equals("true")
                            ? BigDecimal.ONE
                            : text.equals("false") ? BigDecimal.ZERO : new BigDecimal(text));
        } catch (NumberFormatException e) {
            return Optional.empty();
        }
    }
}
