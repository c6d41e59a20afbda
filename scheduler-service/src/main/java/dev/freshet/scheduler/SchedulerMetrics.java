package dev.freshet.scheduler;

import dev.freshet.model.alert.Alert;
import dev.freshet.scheduler.status.TrackLoad;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** The scheduler's gauges, as of the last alert evaluation. */
final class SchedulerMetrics {
    private final MultiGauge alerts;
    private List<Alert> publishedAlerts = List.of();
    private volatile TrackLoad load = TrackLoad.NONE;
    private volatile boolean leading;

    SchedulerMetrics(MeterRegistry meters) {
        registerGauge(
                meters, "backlog.seconds", "Track time that the waiting updates need", () -> load.backlogSeconds());
        registerGauge(meters, "waiting", "Updates that wait for a track", () -> load.waiting());
        registerGauge(
                meters,
                "longest.wait.seconds",
                "Wait of the oldest of them",
                () -> load.longestWait().toSeconds());
        registerGauge(meters, "tracks", "Tracks of all propagators", () -> load.tracks());
        registerGauge(meters, "tracks.busy", "Tracks that run a job", () -> load.busyTracks());
        registerGauge(meters, "utilisation", "Share of the tracks' time used of late", () -> load.utilisation());
        registerGauge(meters, "leader", "1 on the replica that sends jobs", () -> leading ? 1 : 0);
        alerts = MultiGauge.builder("freshet.alerts")
                .description("Alerts that are up")
                .register(meters);
    }

    void update(TrackLoad newLoad, boolean nowLeading, List<Alert> active) {
        load = newLoad;
        leading = nowLeading;
        if (!active.equals(publishedAlerts)) {
            publishedAlerts = active;
            Map<Tags, Long> counts = active.stream()
                    .map(Alert::condition)
                    .collect(Collectors.groupingBy(
                            condition -> Tags.of("kind", condition.kind(), "table", condition.table()),
                            Collectors.counting()));
            alerts.register(
                    counts.entrySet().stream()
                            .<MultiGauge.Row<?>>map(count -> MultiGauge.Row.of(count.getKey(), count.getValue()))
                            .toList(),
                    true);
        }
    }

    private static void registerGauge(MeterRegistry meters, String name, String description, Supplier<Number> value) {
        Gauge.builder("freshet.scheduler." + name, value)
                .description(description)
                .register(meters);
    }
}
