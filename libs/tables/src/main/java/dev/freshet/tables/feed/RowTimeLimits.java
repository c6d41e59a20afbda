package dev.freshet.tables.feed;

import dev.freshet.formats.TimeLimits;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.time.Durations;
import dev.freshet.model.time.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** The range of row times that a raw table accepts. */
public final class RowTimeLimits {

    private RowTimeLimits() {}

    public static TimeLimits getLimits(Table table, Directory directory, Instant now) {
        Duration maxFuture = table.findFeed().flatMap(Feed::maxFuture).orElse(Feed.DEFAULT_MAX_FUTURE);
        Instant floor = directory.marks().floor();
        return new TimeLimits(
                Times.isLimit(floor)
                        ? Optional.empty()
                        : Optional.of(new TimeLimits.Limit(
                                floor,
                                "The row is before " + floor + ", where the window that `keep` retains begins.")),
                Optional.of(Times.plus(now, maxFuture))
                        .filter(limit -> !Times.isLimit(limit))
                        .map(limit -> new TimeLimits.Limit(
                                limit,
                                "The row is more than " + Durations.format(maxFuture)
                                        + " ahead of the clock; `max_future` sets that limit.")));
    }
}
