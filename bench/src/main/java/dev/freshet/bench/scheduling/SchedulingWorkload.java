package dev.freshet.bench.scheduling;

import dev.freshet.model.catalog.Table;
import dev.freshet.model.time.TimeRange;
import dev.freshet.testkit.rowless.TableBuilder;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/**
 * A warehouse of the paper's shape and its file arrivals. For each 140 feeds, with periods from a minute to 8 hours, it
 * has 260 derived tables in shallow chains, joins and diamonds. A job's run time grows with its period.
 */
final class SchedulingWorkload {
    static final Instant START = Instant.parse("2025-01-01T00:00:00Z");

    private static final long ROWS_PER_MINUTE = 10_000;
    private static final double BURST_RATIO = 0.1;
    private static final int BURST_FACTOR = 4;
    private static final double DERIVED_PER_FEED = 260.0 / 140;

    /** Of every 140 feeds, how many have each period in minutes. */
    private static final Map<Integer, Integer> FEEDS = new TreeMap<>(Map.of(1, 8, 5, 12, 15, 30, 60, 20, 480, 70));

    /** A file: it covers the period that ended at or a little before its arrival. */
    record Delivery(Instant at, String feed, TimeRange range, long rowsInEachPartition) {}

    /**
     * A table, and what its jobs cost before the workload is scaled to a load.
     *
     * @param rows how many an update reads for a period, outside bursts
     */
    record SimulatedTable(Table table, Duration period, double rows, double fixedCost, double rowCost) {}

    private final Map<String, SimulatedTable> members = new LinkedHashMap<>();
    private final List<Delivery> deliveries = new ArrayList<>();
    private final WorkloadShape shape;
    private final RandomGenerator random;
    final Instant end;

    SchedulingWorkload(WorkloadShape shape, int feeds, Duration length, long seed) {
        this.shape = shape;
        this.random = new SplittableRandom(seed);
        this.end = START.plus(length);
        List<Duration> periods = FEEDS.entrySet().stream()
                .flatMap(entry -> Collections.nCopies(entry.getValue(), Duration.ofMinutes(entry.getKey())).stream())
                .toList();
        IntStream.range(0, feeds).forEach(i -> addFeed("feed" + i, periods.get(i % periods.size())));
        List<SimulatedTable> raw = List.copyOf(members.values());
        for (int i = 0; i < Math.round(feeds * DERIVED_PER_FEED); i++) {
            addDerived("table" + i, i < feeds ? raw.get(i) : raw.get(random.nextInt(feeds)), i >= feeds);
        }
        deliveries.sort(Comparator.comparing(Delivery::at));
    }

    List<Table> getTables() {
        return members.values().stream().map(SimulatedTable::table).toList();
    }

    SimulatedTable getTable(String name) {
        return Objects.requireNonNull(members.get(name));
    }

    /** In order of arrival. */
    List<Delivery> getDeliveries() {
        return deliveries;
    }

    private void addFeed(String name, Duration period) {
        Duration partition = getPartitionLength(period);
        Table table = TableBuilder.of(name)
                .partition(partition)
                .priority(Double.MIN_NORMAL)
                .build();
        members.put(name, new SimulatedTable(table, period, (double) ROWS_PER_MINUTE * period.toMinutes(), 0, 0));
        Duration delay = Duration.ofMillis(random.nextLong(period.toMillis()));
        boolean bursting = false;
        // The first file arrives before the start, so that every table has history.
        for (Instant from = START.minus(period.multipliedBy(2));
                from.plus(period).plus(delay).isBefore(end);
                from = from.plus(period)) {
            // Bursts last three periods on average.
            bursting = random.nextDouble() < (bursting ? 2 / 3.0 : BURST_RATIO / 3 / (1 - BURST_RATIO));
            TimeRange range = new TimeRange(from, from.plus(period));
            long rows = ROWS_PER_MINUTE * partition.toMinutes() * (bursting ? BURST_FACTOR : 1);
            deliveries.add(new Delivery(range.end().plus(delay), name, range, rows));
        }
    }

    /**
     * Each feed has one direct dependent. Every further table reads a descendant of the feed, and sometimes a second
     * source.
     */
    private void addDerived(String name, SimulatedTable feed, boolean further) {
        Duration period = feed.period();
        List<SimulatedTable> sources = new ArrayList<>(List.of(feed));
        if (further) {
            List<SimulatedTable> onFeed = members.values().stream()
                    .filter(member -> dependsOn(member, feed))
                    .toList();
            sources.set(0, onFeed.get(random.nextInt(onFeed.size())));
            double draw = random.nextDouble();
            if (draw < 0.15) {
                sources.add(feed);
            } else if (draw < 0.3) {
                List<SimulatedTable> alike = members.values().stream()
                        .filter(member -> member.period().equals(period) && !member.equals(sources.get(0)))
                        .toList();
                sources.add(alike.get(random.nextInt(alike.size())));
            }
        }
        Table table = TableBuilder.of(
                        name,
                        sources.stream().map(source -> source.table().name()).toArray(String[]::new))
                .partition(getPartitionLength(period))
                .priority(shape.drawPriority(period, random))
                .build();
        double rows = sources.stream().mapToDouble(SimulatedTable::rows).sum();
        double cost = period.toSeconds() * Math.exp(0.7 * random.nextGaussian());
        double fixed = shape.getFixedCostRatio(period);
        members.put(name, new SimulatedTable(table, period, rows, cost * fixed, cost * (1 - fixed) / rows));
    }

    private boolean dependsOn(SimulatedTable member, SimulatedTable feed) {
        return member.table().sources().stream()
                .map(source -> getTable(source.name()))
                .anyMatch(source -> source.equals(feed) || dependsOn(source, feed));
    }

    private static Duration getPartitionLength(Duration period) {
        return Duration.ofMinutes(Math.min(period.toMinutes(), 60));
    }
}
