package dev.freshet.standalone.demo;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Set;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Lands the simulated network's files: days of history, a live feed, and four incidents. Not thread-safe. */
public final class DemoScenario {
    private static final Duration HISTORY = Duration.ofDays(2);
    private static final Duration HOUR = Duration.ofHours(1);
    private static final int MICROSECONDS = 1_000;

    private final Path warehouse;
    private final InstantSource clock;
    private final Consumer<String> output;
    private final FeedFiles missedHour;
    private final FeedFiles wrongHour;
    private Instant nextPollTime;
    private Set<String> faultyRouters = Set.of();
    private boolean corruptNextFile;

    public DemoScenario(Path warehouse, InstantSource clock, Consumer<String> output) {
        this.warehouse = warehouse;
        this.clock = clock;
        this.output = output;
        Instant hour = clock.instant().truncatedTo(ChronoUnit.HOURS);
        this.missedHour = new FeedFiles(hour.minus(HOUR.multipliedBy(5)), HOUR);
        this.wrongHour = new FeedFiles(hour.minus(HOUR.multipliedBy(3)), HOUR);
        this.nextPollTime = hour.minus(HISTORY).truncatedTo(ChronoUnit.DAYS);
    }

    /** Lands all that is due: whole hours as one file each, then the rest. */
    public void catchUp() {
        Instant now = clock.instant();
        while (!nextPollTime.isAfter(now)) {
            long polls = Duration.between(nextPollTime, now).dividedBy(FeedFiles.POLL_INTERVAL) + 1;
            Duration toNextHour = Duration.between(
                    nextPollTime, nextPollTime.truncatedTo(ChronoUnit.HOURS).plus(HOUR));
            Duration length = FeedFiles.POLL_INTERVAL.multipliedBy(
                    Math.min(polls, toNextHour.dividedBy(FeedFiles.POLL_INTERVAL)));
            landAll(new FeedFiles(nextPollTime, length));
            nextPollTime = nextPollTime.plus(length);
        }
    }

    /** Starts the live feed and schedules the incidents. */
    public void start(ScheduledExecutorService executor) {
        var unused = executor.scheduleAtFixedRate(this::catchUp, 0, 1, TimeUnit.SECONDS);
        scheduleIncident(
                executor, 15, "Two routers begin to report an impossible CPU load. Quality will name them.", () -> {
                    faultyRouters = Set.of("den1", "sea1");
                });
        scheduleIncident(
                executor, 25, "An hour of polls arrives five hours late. The dip in link_bps fills in.", () -> {
                    landFile(missedHour.createSnmpFile("east", router -> false));
                });
        scheduleIncident(
                executor, 35, "A file of probes in the wrong unit is corrected. The tables above it follow.", () -> {
                    landFile(wrongHour.createProbeFile(1));
                });
        scheduleIncident(
                executor, 45, "A poller writes a bad row and a new column. Feeds will show both, under snmp.", () -> {
                    corruptNextFile = true;
                });
    }

    private void scheduleIncident(ScheduledExecutorService executor, int second, String message, Runnable incident) {
        var unused = executor.schedule(
                () -> {
                    incident.run();
                    output.accept(message);
                },
                second,
                TimeUnit.SECONDS);
    }

    private void landAll(FeedFiles files) {
        if (files.start().equals(files.start().truncatedTo(ChronoUnit.DAYS))) {
            landFile(files.createInventoryFile());
        }
        if (!files.equals(missedHour)) {
            FeedFiles.File east = files.createSnmpFile("east", router -> false);
            landFile(corruptNextFile ? corruptFile(east, files.start()) : east);
            corruptNextFile = false;
        }
        landFile(files.createSnmpFile("west", router -> faultyRouters.contains(router.name())));
        landFile(files.createProbeFile(files.equals(wrongHour) ? MICROSECONDS : 1));
        landFile(files.createSyslogFile());
    }

    private static FeedFiles.File corruptFile(FeedFiles.File file, Instant time) {
        String rows = file.content() + time + ",atl1,ge-0/0/2,timeout,41.5\n";
        return new FeedFiles.File(file.path(), rows.replace("\n", ",2c\n").replaceFirst(",2c\n", ",snmp_version\n"));
    }

    private void landFile(FeedFiles.File file) {
        try {
            Path target = warehouse.resolve(file.path());
            Files.createDirectories(target.getParent());
            Path staged = Files.writeString(warehouse.resolve(file.path() + ".tmp"), file.content());
            Files.move(staged, target, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
