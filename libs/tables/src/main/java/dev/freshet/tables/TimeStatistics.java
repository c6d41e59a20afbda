package dev.freshet.tables;

import dev.freshet.engine.parquet.ParquetWriter;
import dev.freshet.engine.parquet.StatisticsTimeParser;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.schema.Column;
import dev.freshet.model.time.TimeRange;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;

/** Finds the time range of an object from the statistics of its time column. */
final class TimeStatistics {
    private TimeStatistics() {}

    static DataObject.ColumnStatistics get(ParquetWriter.WrittenFile written, Column time) {
        return Objects.requireNonNull(written.statistics().get(time.id()));
    }

    /** The range of a file in which {@code time} is never NULL. */
    static TimeRange getRange(ParquetWriter.WrittenFile written, Column time) {
        DataObject.ColumnStatistics statistics = get(written, time);
        return TimeRange.closed(parseBound(time, statistics.min()), parseBound(time, statistics.max()));
    }

    private static Instant parseBound(Column time, Optional<String> bound) {
        return bound.flatMap(StatisticsTimeParser::parse)
                .orElseThrow(() -> new FreshetException(
                        ErrorCode.SQL_FAILED,
                        "The time column '" + time.name() + "' holds " + bound.orElse("infinity")
                                + ", outside the years 1 to 9999."));
    }
}
