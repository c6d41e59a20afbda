package dev.freshet.scheduler.status;

import dev.freshet.model.alert.AlertCondition;
import dev.freshet.model.directory.FileProblem;
import dev.freshet.model.directory.Notice;
import dev.freshet.model.time.Durations;
import dev.freshet.model.time.Times;
import dev.freshet.scheduler.state.TableNode;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Derives alert conditions from the schedule and the directories. */
public final class AlertEvaluator {
    private static final String TARGET_MISSED = "target_missed";
    private static final String TARGET_AT_RISK = "target_at_risk";
    private static final String FEED_QUIET = "feed_quiet";
    private static final String FEED_FAILING = "feed_failing";
    private static final String TABLE_FAILING = "table_failing";
    private static final String OVERLOAD = "overload";
    private static final String NO_PROPAGATOR = "no_propagator";

    /** The kinds of condition that this class evaluates. Other services report all other kinds. */
    public static final Set<String> KINDS = Stream.concat(
                    Stream.of(
                            TARGET_MISSED,
                            TARGET_AT_RISK,
                            FEED_QUIET,
                            FEED_FAILING,
                            TABLE_FAILING,
                            OVERLOAD,
                            NO_PROPAGATOR,
                            Notice.MASS_EXPIRY,
                            Notice.FROZEN_ROWS,
                            Notice.TOPIC_MISSING,
                            Notice.UNCHANGED_VALUE),
                    Stream.of(FileProblem.Kind.values()).map(FileProblem.Kind::getAlertKind))
            .collect(Collectors.toUnmodifiableSet());

    /**
     * A missed target stays raised this long after the update, so that short misses are visible and repeated ones
     * merge.
     */
    private static final Duration MIN_MISS_DURATION = Duration.ofSeconds(10);

    private static final Duration OVERLOAD_RAISE_THRESHOLD = Duration.ofMinutes(2);
    private static final Duration OVERLOAD_CLEAR_THRESHOLD = Duration.ofSeconds(30);
    private static final Duration NO_PROPAGATOR_THRESHOLD = Duration.ofSeconds(20);

    private boolean overloaded;

    public AlertEvaluator() {}

    List<AlertCondition> evaluateConditions(
            Collection<TableNode> nodes, StalenessExplainer explainer, TrackLoad load, Instant now) {
        List<AlertCondition> conditions = new ArrayList<>();
        evaluateCapacity(load).ifPresent(conditions::add);
        for (TableNode node : nodes) {
            String name = node.getTable().name();
            FileProblem.summarize(node.getNewestDirectory(), now)
                    .forEach((kind, message) -> conditions.add(AlertCondition.of(kind.getAlertKind(), name, message)));
            node.getNewestDirectory().marks().notices().stream()
                    .filter(notice -> notice.isActive(now))
                    .forEach(notice -> conditions.add(AlertCondition.of(notice.kind(), name, notice.message())));
            if (!node.getTable().paused()) {
                evaluateTableHealth(node, now).ifPresent(conditions::add);
                node.getTable()
                        .definition()
                        .target()
                        .flatMap(target -> evaluateTarget(node, target, explainer, now))
                        .ifPresent(conditions::add);
            }
        }
        return conditions;
    }

    private Optional<AlertCondition> evaluateCapacity(TrackLoad load) {
        overloaded = load.tracks() > 0
                && load.longestWait().compareTo(overloaded ? OVERLOAD_CLEAR_THRESHOLD : OVERLOAD_RAISE_THRESHOLD) > 0;
        if (overloaded) {
            String message = "%d updates wait for %d tracks, the oldest for %s. Add propagators, or set priorities."
                    .formatted(load.waiting(), load.tracks(), Durations.format(load.longestWait()));
            return Optional.of(AlertCondition.of(OVERLOAD, "", message));
        }
        return load.tracks() == 0 && load.longestWait().compareTo(NO_PROPAGATOR_THRESHOLD) > 0
                ? Optional.of(AlertCondition.of(NO_PROPAGATOR, "", "Updates wait, and no propagator is running."))
                : Optional.empty();
    }

    private static Optional<AlertCondition> evaluateTableHealth(TableNode node, Instant now) {
        String name = node.getTable().name();
        if (node.isDerived()) {
            return node.getBacklog().getError().map(error -> AlertCondition.of(TABLE_FAILING, name, error));
        }
        return node.getNewestDirectory()
                .marks()
                .feedError()
                .map(fault -> AlertCondition.of(FEED_FAILING, name, fault))
                .or(() -> node.describeFeedSilence(now).map(silence -> AlertCondition.of(FEED_QUIET, name, silence)));
    }

    private static Optional<AlertCondition> evaluateTarget(
            TableNode node, Duration target, StalenessExplainer explainer, Instant now) {
        String name = node.getTable().name();
        String limit = Durations.format(target);
        Duration waited = Duration.between(explainer.findBehindSince(node).orElse(now), now);
        if (waited.compareTo(target) > 0) {
            String message = "A file has waited for longer than the target of " + limit + ". ";
            return Optional.of(AlertCondition.of(
                    TARGET_MISSED, name, message + explainer.explain(node).reason()));
        }
        if (now.isBefore(Times.plus(node.getMissedTargetAt(), MIN_MISS_DURATION))) {
            String message = "A file took longer than the target of " + limit + " to reach " + name + ".";
            return Optional.of(AlertCondition.of(TARGET_MISSED, name, message));
        }
        if (waited.compareTo(target.dividedBy(2)) <= 0) {
            return Optional.empty();
        }
        StalenessExplanation explanation = explainer.explain(node);
        boolean inTime = explanation
                .expectedWait()
                .filter(wait -> waited.plus(wait).compareTo(target) <= 0)
                .isPresent();
        String message = "The target of " + limit + " is likely to be missed. " + explanation.reason();
        return inTime ? Optional.empty() : Optional.of(AlertCondition.of(TARGET_AT_RISK, name, message));
    }
}
