package dev.freshet.model.time;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** A half-open time range in an HTTP response or an event. An absent bound means no limit. */
public record ReportedTimeRange(
        @JsonProperty("start") Optional<Instant> start,
        @JsonProperty("end") Optional<Instant> end) {
    private static final Instant MIN_INSTANT = Instant.parse("0001-01-01T00:00:00Z");
    private static final Instant MAX_INSTANT = Times.END.minus(Times.TICK);

    public static ReportedTimeRange of(TimeRange range) {
        return new ReportedTimeRange(toBound(range.start()), toBound(range.end()));
    }

    public static List<ReportedTimeRange> of(TimeRanges ranges) {
        return ranges.stream().map(ReportedTimeRange::of).toList();
    }

    /** For the table status endpoints, which report no limit as the first or last instant of the years 1 to 9999. */
    public static ReportedTimeRange ofClamped(TimeRange range) {
        return new ReportedTimeRange(
                Optional.of(Times.max(MIN_INSTANT, range.start())), Optional.of(Times.min(MAX_INSTANT, range.end())));
    }

    public static List<ReportedTimeRange> ofClamped(TimeRanges ranges) {
        return ranges.stream().map(ReportedTimeRange::ofClamped).toList();
    }

    private static Optional<Instant> toBound(Instant time) {
        return Times.isLimit(time) ? Optional.empty() : Optional.of(time);
    }
}
