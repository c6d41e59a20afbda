package dev.freshet.query.execution;

import com.google.common.base.Suppliers;
import com.google.common.collect.Comparators;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.time.Durations;
import dev.freshet.model.time.Times;
import dev.freshet.store.Warehouse;
import dev.freshet.store.log.TableLog;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Creates snapshots of the present, or of an instant in the time-travel window. */
public final class SnapshotFactory {
    private final Warehouse warehouse;
    private final InstantSource clock;
    private final Duration timeTravelWindow;
    private final Duration maxSharedAge;

    public SnapshotFactory(Warehouse warehouse, InstantSource clock, Duration window, Duration queryTimeout) {
        this.maxSharedAge = Comparators.max(window, queryTimeout);
        this.warehouse = warehouse;
        this.clock = clock;
        this.timeTravelWindow = window;
    }

    /** Reflects every finished commit, whether or not its Kafka notification has arrived. */
    public WarehouseSnapshot createCurrent() {
        return new WarehouseSnapshot(warehouse, Optional.empty());
    }

    public WarehouseSnapshot create(Optional<Instant> asOf) {
        return asOf.map(this::createAsOf).orElseGet(this::createCurrent);
    }

    /** One snapshot for several queries. The first call pins every table; a call fails once its objects may have been deleted. */
    public Supplier<WarehouseSnapshot> createShared(Optional<Instant> asOf) {
        Supplier<Map.Entry<Instant, WarehouseSnapshot>> pinned = Suppliers.memoize(() -> {
            Instant now = clock.instant();
            WarehouseSnapshot snapshot = create(asOf);
            snapshot.pinInOrder(snapshot.getCatalog().getTables());
            return Map.entry(asOf.orElse(now), snapshot);
        });
        return () -> {
            if (pinned.get().getKey().plus(maxSharedAge).isBefore(clock.instant())) {
                throw new FreshetException(
                        ErrorCode.VERSION_GONE,
                        "The transaction's snapshot is older than " + Durations.format(maxSharedAge)
                                + "; start a new transaction.");
            }
            return pinned.get().getValue();
        };
    }

    /** The tables and definitions at {@code instant}. A future instant gives the present state. */
    public WarehouseSnapshot createAsOf(Instant instant) {
        Instant earliest = clock.instant().minus(timeTravelWindow);
        if (instant.isBefore(earliest)) {
            throw new FreshetException(
                    ErrorCode.VERSION_GONE,
                    "asOf " + instant + " is before the time-travel window of " + Durations.format(timeTravelWindow)
                            + ", which now starts at " + earliest.truncatedTo(ChronoUnit.MILLIS) + ".");
        }
        // Users see commit times in microseconds, so the whole microsecond is included.
        return new WarehouseSnapshot(
                warehouse,
                Optional.of(Times.clamp(instant)
                        .truncatedTo(ChronoUnit.MICROS)
                        .plus(Times.TICK)
                        .minusNanos(1)));
    }

    TableLog getLog(Table table) {
        return warehouse.getLog(table);
    }
}
