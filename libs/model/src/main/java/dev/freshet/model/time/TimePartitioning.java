package dev.freshet.model.time;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeName;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;

/** A division of the time line into partitions: those of a table, or the buckets of {@code time_bucket}. */
public sealed interface TimePartitioning {
    /** Partitions of equal {@code width}, aligned to the Unix epoch. */
    static TimePartitioning of(Duration width) {
        return new Fixed(width, Instant.EPOCH);
    }

    /** The partition that contains {@code time}. */
    TimeRange getPartition(Instant time);

    /** An upper bound on the length of a partition. */
    Duration getMaxPartitionLength();

    default Instant floor(Instant time) {
        return Times.isLimit(time) ? time : getPartition(time).start();
    }

    default Instant ceiling(Instant time) {
        return floor(time).equals(time) ? time : getPartition(time).end();
    }

    /** The partitions that overlap {@code ranges}. */
    default TimeRanges roundOutward(TimeRanges ranges) {
        return ranges.map(range -> TimeRanges.between(floor(range.start()), ceiling(range.end())));
    }

    /** The partitions that {@code ranges} contain completely. */
    default TimeRanges roundInward(TimeRanges ranges) {
        return ranges.map(range -> TimeRanges.between(ceiling(range.start()), floor(range.end())));
    }

    /** Partitions of equal {@code width}, aligned to {@code origin}. */
    @JsonTypeName("Fixed")
    record Fixed(
            @JsonProperty("width") Duration width,
            @JsonProperty("origin") Instant origin) implements TimePartitioning {
        @Override
        public TimeRange getPartition(Instant time) {
            long micros = Times.toMicros(time);
            long widthMicros = Times.toMicros(Instant.EPOCH.plus(width));
            Instant start = Times.ofMicros(micros - Math.floorMod(micros - Times.toMicros(origin), widthMicros));
            return new TimeRange(Times.clamp(start), Times.clamp(start.plus(width)));
        }

        @Override
        public Duration getMaxPartitionLength() {
            return width;
        }
    }

    /** Partitions of {@code count} calendar months in UTC, aligned to January 2000. */
    @JsonTypeName("Months")
    record Months(@JsonProperty("count") int count) implements TimePartitioning {
        private static final OffsetDateTime ORIGIN = OffsetDateTime.parse("2000-01-01T00:00:00Z");

        @Override
        public TimeRange getPartition(Instant time) {
            OffsetDateTime utc = time.atOffset(ZoneOffset.UTC);
            long months = (utc.getYear() - 2000) * 12L + utc.getMonthValue() - 1;
            OffsetDateTime start = ORIGIN.plusMonths(months - Math.floorMod(months, count));
            return new TimeRange(
                    Times.clamp(start.toInstant()),
                    Times.clamp(start.plusMonths(count).toInstant()));
        }

        @Override
        public Duration getMaxPartitionLength() {
            return Duration.ofDays(31L * count);
        }
    }

    /** One partition for all time. */
    @JsonTypeName("Whole")
    record Unpartitioned() implements TimePartitioning {
        @Override
        public TimeRange getPartition(Instant time) {
            return TimeRange.ALL;
        }

        @Override
        public Duration getMaxPartitionLength() {
            return TimeRange.ALL.getLength();
        }
    }
}
