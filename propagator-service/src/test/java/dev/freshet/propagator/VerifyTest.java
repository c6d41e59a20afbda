package dev.freshet.propagator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.bus.message.Job;
import dev.freshet.propagator.verify.VerificationResult;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class VerifyTest extends PropagatorFixture {
    private static final String STEPS = "SELECT t, v - lag(v) OVER (ORDER BY t) AS step, x FROM polls";

    @Test
    void reportsRangeAndRowsOfTooNarrowReadsOverride() {
        defineDerived("right", STEPS);
        defineDerived("wrong", STEPS, "reads: {polls: {before: 1m, after: 0s}}");
        load(selectHourlyRows(2));
        runJobs(Job.Kind.UPDATE);
        load(selectRow("2025-01-01 02:00:00", 10));
        runJobs(Job.Kind.UPDATE);
        assertThat(verify("right").ok()).isTrue();

        VerificationResult result = verify("wrong");
        assertThat(result.ok()).isFalse();
        assertThat(result.differences()).singleElement().satisfies(difference -> {
            assertThat(difference.start()).contains(Instant.parse("2025-01-01T02:00:00Z"));
            assertThat(difference.missing()).singleElement().asString().contains("\"step\":9");
            assertThat(difference.surplus()).singleElement().asString().contains("\"step\":null");
        });
    }

    @Test
    void comparesFloatsWithRelativeTolerance() {
        String sqlTemplate = "SELECT t, 1 + count(*) OVER () * %s::DOUBLE AS share FROM polls";
        defineDerived("close", sqlTemplate.formatted("1e-13"), "reads: {polls: {before: 0s, after: 0s}}");
        defineDerived("apart", sqlTemplate.formatted("1e-6"), "reads: {polls: {before: 0s, after: 0s}}");
        load(selectHourlyRows(2));
        runJobs(Job.Kind.UPDATE);
        load(selectRow("2025-01-01 05:00:00", 1));
        runJobs(Job.Kind.UPDATE);
        assertThat(verify("close").ok()).isTrue();
        assertThat(verify("apart").missingRows()).isEqualTo(3);
    }

    @Test
    void staleRangesAreListedAndNotCompared() {
        defineDerived("copy", "SELECT t, v FROM polls");
        load(selectHourlyRows(2));
        runJobs(Job.Kind.UPDATE);
        load(selectRow("2025-01-01 05:00:00", 1));
        assertThat(verify("copy").ok()).isFalse();
        assertThat(verify("copy").differences()).isEmpty();
        assertThat(verify("copy").stale()).isNotEmpty();
    }

    @Test
    void failsForEmptyTableWhoseUpdateFailed() {
        defineDerived("narrow", "SELECT t, (v + 999)::TINYINT AS v FROM polls");
        load(selectHourlyRows(2));
        runJobs(Job.Kind.UPDATE);

        assertThat(verify("narrow").ok()).isFalse();
        assertThat(verify("narrow").error().orElseThrow()).contains("999");
    }

    @Test
    void reportsRawRowsWithoutFileRecordAsSurplus() {
        load(selectHourlyRows(2));
        assertThat(verify("polls").surplusRows()).isEqualTo(2);
    }
}
