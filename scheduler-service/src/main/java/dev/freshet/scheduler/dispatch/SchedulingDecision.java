package dev.freshet.scheduler.dispatch;

import dev.freshet.bus.BusMessage;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.CommitProposal;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.RangeFailure;
import dev.freshet.model.time.TimeRanges;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * The effects of one scheduling step.
 *
 * @param messages jobs, cancellations and status requests, to be sent in this order
 * @param quarantined ranges to record in their directories as failed
 * @param wakeAt when to decide again if no input arrives earlier
 */
public record SchedulingDecision(List<BusMessage> messages, List<QuarantinedRanges> quarantined, Instant wakeAt) {
    /** Ranges that crash every worker that runs them, so that the scheduler must record their failure. */
    public record QuarantinedRanges(String tableId, long revision, TimeRanges ranges, RangeFailure failure) {
        /** The commit that records the failure, or empty if the table has another revision by now. */
        public Optional<CommitProposal> toProposal(Directory directory) {
            return directory.getWorkingContents().revision() == revision
                    ? Optional.of(CommitProposal.of(Commit.Kind.FAILURE, new Change.MarkFailed(ranges, failure)))
                    : Optional.empty();
        }
    }
}
