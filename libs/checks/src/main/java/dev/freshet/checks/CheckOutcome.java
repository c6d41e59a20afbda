package dev.freshet.checks;

import java.util.List;
import java.util.stream.Collectors;

/** The outcome of a table's checks for one version of the table. */
public sealed interface CheckOutcome {
    /** The checks were evaluated and hold no update. Some may have failed. */
    record Checked() implements CheckOutcome {}

    /** The checks have not been evaluated yet, or the release is not committed yet. */
    record Unchecked() implements CheckOutcome {}

    /** Readers see an earlier version until these failures are resolved or released. */
    record Held(List<CheckResult> failures) implements CheckOutcome {
        /** The cause and the remedy, for users. */
        public String formatReason() {
            return failures.stream().map(CheckResult::message).distinct().collect(Collectors.joining(" "))
                    + " The update is held until the data is corrected or `freshet quality release` lets it through.";
        }
    }
}
