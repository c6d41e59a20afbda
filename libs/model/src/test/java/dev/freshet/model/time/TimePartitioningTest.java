package dev.freshet.model.time;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class TimePartitioningTest {
    @Test
    void alignsPartitionsToOrigin() {
        TimePartitioning weeks = new TimePartitioning.Fixed(Duration.ofDays(7), parseDay("2000-01-03"));
        assertThat(weeks.getPartition(parseDay("2024-03-10"))).isEqualTo(parseRange("2024-03-04", "2024-03-11"));
        assertThat(weeks.getPartition(parseDay("1969-12-28"))).isEqualTo(parseRange("1969-12-22", "1969-12-29"));
        assertThat(TimePartitioning.of(Duration.ofDays(7)).getPartition(parseDay("2024-03-10")))
                .isEqualTo(parseRange("2024-03-07", "2024-03-14"));
    }

    @Test
    void usesCalendarMonths() {
        assertThat(new TimePartitioning.Months(1).getPartition(parseDay("2024-02-29")))
                .isEqualTo(parseRange("2024-02-01", "2024-03-01"));
        assertThat(new TimePartitioning.Months(5).getPartition(parseDay("1999-12-31")))
                .isEqualTo(parseRange("1999-08-01", "2000-01-01"));
    }

    @Test
    void roundsOutwardAndInward() {
        TimePartitioning months = new TimePartitioning.Months(1);
        TimeRanges ranges = TimeRanges.of(parseRange("2024-01-15", "2024-03-01"));
        assertThat(months.roundOutward(ranges)).isEqualTo(TimeRanges.of(parseRange("2024-01-01", "2024-03-01")));
        assertThat(months.roundInward(ranges)).isEqualTo(TimeRanges.of(parseRange("2024-02-01", "2024-03-01")));
        assertThat(new TimePartitioning.Months(12).roundInward(ranges)).isEqualTo(TimeRanges.NONE);
    }

    @Test
    void preservesUnboundedEnds() {
        TimePartitioning sevenMinutes = TimePartitioning.of(Duration.ofMinutes(7));
        assertThat(sevenMinutes.roundInward(TimeRanges.ALL)).isEqualTo(TimeRanges.ALL);
        assertThat(sevenMinutes.roundOutward(TimeRanges.from(Instant.EPOCH))).isEqualTo(TimeRanges.from(Instant.EPOCH));
    }

    private static TimeRange parseRange(String start, String end) {
        return new TimeRange(parseDay(start), parseDay(end));
    }

    private static Instant parseDay(String date) {
        return Instant.parse(date + "T00:00:00Z");
    }
}
