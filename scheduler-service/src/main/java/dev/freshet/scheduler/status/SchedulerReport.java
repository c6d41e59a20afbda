package dev.freshet.scheduler.status;

import dev.freshet.model.alert.AlertCondition;
import dev.freshet.scheduler.state.TableGraph;
import java.time.Instant;
import java.util.List;

/**
 * A view of the scheduler at one instant. It reads live state, so it is valid only on the scheduler's thread, until the
 * next input.
 */
public final class SchedulerReport {
    public record SchedulerHealth(TrackLoad load, List<AlertCondition> conditions) {}

    private final TableGraph graph;
    private final AlertEvaluator alertEvaluator;
    private final QueueSnapshot queue;
    private final StalenessExplainer explainer;
    private final Instant now;

    public SchedulerReport(TableGraph graph, AlertEvaluator alertEvaluator, QueueSnapshot queue, Instant now) {
        this.graph = graph;
        this.alertEvaluator = alertEvaluator;
        this.queue = queue;
        this.explainer = new StalenessExplainer(graph, queue, now);
        this.now = now;
    }

    public SchedulerHealth evaluateHealth() {
        TrackLoad load = queue.computeLoad();
        return new SchedulerHealth(load, alertEvaluator.evaluateConditions(graph.getNodes(), explainer, load, now));
    }

    public ScheduleOverview buildOverview() {
        return queue.buildOverview();
    }

    /** Explains why the table is stale. Throws {@code unknown_table} if the catalog has no {@code tableName}. */
    public StalenessExplanation explainTable(String tableName) {
        return explainer.explain(graph.getNode(graph.getCatalog().getTable(tableName)));
    }
}
