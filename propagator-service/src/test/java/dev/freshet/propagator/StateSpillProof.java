package dev.freshet.propagator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.bus.message.Job;
import dev.freshet.model.directory.UpdateMethod;
import dev.freshet.model.propagation.StatePolicy;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** One key whose state is larger than the engine's memory. It is too slow for every build, so it runs only by name. */
class StateSpillProof extends PropagatorFixture {
    private static final int ROW_COUNT = 900_000;
    private static final int PAYLOAD_BYTES = 320;

    @Override
    long getEngineMemoryBytes() {
        return 256L << 20;
    }

    @Test
    void replacesEveryRowOfAHotKey() {
        assertThat((long) ROW_COUNT * PAYLOAD_BYTES).isGreaterThan(getEngineMemoryBytes());
        policy = StatePolicy.ALWAYS;
        defineDerived(
                "running", "SELECT t, k, sum(v) OVER (PARTITION BY x ORDER BY t) AS total FROM polls", "partition: 1d");
        replaceFile(
                "polls",
                0,
                "SELECT TIMESTAMP '2025-01-01' + to_seconds(range), repeat(md5((range % 1000)::VARCHAR), "
                        + PAYLOAD_BYTES / 32 + "), 1, 0.5 FROM range(" + ROW_COUNT + ")");
        runJobs(Job.Kind.UPDATE);

        replaceFile("polls", 1, selectRow("2024-12-31 23:00:00", 10));
        runJobs(Job.Kind.UPDATE);

        assertThat(getPropagation("running").findError()).isEmpty();
        assertThat(getLastCommit("running").work().orElseThrow().method()).isEqualTo(UpdateMethod.DELTA);
        long expectedSum = LongStream.rangeClosed(10, ROW_COUNT + 10).sum();
        assertThat(queryRows("SELECT count(*) AS n, sum(total) AS total FROM running"))
                .containsExactly("{'n': " + (ROW_COUNT + 1) + ", 'total': " + expectedSum + "}");
    }
}
