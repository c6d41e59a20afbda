package dev.freshet.quality.http;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.checks.CheckResult;
import dev.freshet.checks.CheckState;
import dev.freshet.checks.UnresolvedFailure;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.Check;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.time.ReportedTimeRange;
import dev.freshet.quality.check.CheckResultResponse;
import dev.freshet.quality.check.DeclaredChecks;
import java.util.List;
import java.util.Optional;

/**
 * The current status of one check.
 *
 * @param failures the unresolved failures, oldest first
 * @param pending ranges whose evaluation is deferred, because their groups may still receive rows
 */
public record CheckStatusResponse(
        @JsonProperty("table") String table,
        @JsonProperty("check") String check,
        @JsonProperty("kind") String kind,
        @JsonProperty("state") State state,
        @JsonProperty("latest") Optional<CheckResultResponse> latest,
        @JsonProperty("failures") List<CheckResultResponse> failures,
        @JsonProperty("pending") List<ReportedTimeRange> pending) {
    public enum State {
        /** No rows have been evaluated yet. */
        WAITING,
        PASSING,
        FAILING,
        /** It is failing, and hides an update from readers. */
        HOLDING,
        ERROR
    }

    static CheckStatusResponse of(Table table, Directory directory, Check check, CheckState checkState) {
        return new CheckStatusResponse(
                table.name(),
                check.name(),
                DeclaredChecks.getKind(check),
                deriveState(directory, checkState),
                checkState.latestResult().map(result -> CheckResultResponse.of(table, result)),
                checkState.failures().stream()
                        .map(failure -> CheckResultResponse.of(table, failure.result()))
                        .toList(),
                ReportedTimeRange.of(checkState.pending()));
    }

    private static State deriveState(Directory directory, CheckState checkState) {
        List<UnresolvedFailure> failures = checkState.failures();
        if (failures.isEmpty()) {
            return checkState
                            .latestResult()
                            .filter(result -> result.state() != CheckResult.State.EMPTY)
                            .isPresent()
                    ? State.PASSING
                    : State.WAITING;
        }
        if (failures.stream().anyMatch(failure -> failure.isHoldingUpdate(directory))) {
            return State.HOLDING;
        }
        return failures.stream().anyMatch(failure -> failure.result().state() == CheckResult.State.ERROR)
                ? State.ERROR
                : State.FAILING;
    }
}
