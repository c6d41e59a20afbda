package dev.freshet.ingest.file;

import static dev.freshet.ingest.file.TestReplica.buildCsv;
import static dev.freshet.ingest.file.TestReplica.buildLines;
import static dev.freshet.ingest.file.TestReplica.toInstant;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.FileProblem;
import dev.freshet.testkit.Await;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class AppendTest extends SingleReplicaTest {
    private static final String LOG = "polls/log.csv";

    @Test
    void loadsNewLinesWithoutRewritingObjects() throws IOException {
        replica.defineTable("on_change: append");
        replica.writeFile(LOG, buildCsv(1, 2) + "never,0\n");
        long version = replica.sync();

        replica.appendToFile(LOG, buildLines(2, 3) + "never,0\n");
        long grown = replica.sync();

        assertThat(replica.selectValues()).containsExactly(1, 2, 2, 3);
        assertThat(replica.listRejects())
                .map(reject -> reject.substring(0, 15))
                .containsExactly(LOG + ":4", LOG + ":7");
        assertThat(replica.getLog().readCommits(version, grown))
                .flatMap(
                        commit -> commit.getChanges(Change.ReplaceObjects.class).toList())
                .allMatch(swap -> swap.removed().isEmpty());
    }

    @Test
    void loadsPartiallyWrittenLineOnceComplete() throws IOException {
        replica.defineTable("on_change: append");
        replica.writeFile(LOG, buildCsv(1) + toInstant(2) + ",4");
        replica.sync();
        assertThat(replica.selectValues()).containsExactly(1);
        replica.appendToFile(LOG, "2\n");
        replica.sync();

        assertThat(replica.selectValues()).containsExactly(1, 42);
    }

    @Test
    void keepsRowsOfOverwrittenContentUntilRetraction() throws IOException {
        replica.defineTable("on_change: append");
        for (String content : List.of(buildCsv(1, 2), "", buildCsv(3), buildCsv(3, 4))) {
            replica.writeFile(LOG, content);
            replica.sync();
        }
        replica.rebuildTable();
        replica.sync();

        assertThat(replica.selectValues()).containsExactly(1, 2, 3, 4);
        assertThat(replica.commands.retractFiles("polls", LOG).rows()).isEqualTo(4);
        assertThat(replica.selectValues()).isEmpty();
    }

    @Test
    void loadsCompleteLinesOfLogThatNeverSettles() throws IOException {
        replica.defineTableAs(TestReplica.POLLS + "on_change: append\nsettle: 250ms");
        replica.writeFile(LOG, buildCsv(0) + toInstant(1) + ",");
        AtomicInteger last = new AtomicInteger(1);

        Await.until("rows of a log that keeps growing", () -> {
            replica.appendToFile(LOG, last.get() + "\n" + toInstant(last.incrementAndGet()) + ",");
            return replica.getDirectory().published().objects().getRowCount() > 0;
        });
        replica.appendToFile(LOG, last.get() + "\n");
        replica.sync();

        assertThat(replica.selectValues())
                .isEqualTo(IntStream.rangeClosed(0, last.get()).boxed().toList());
    }

    @Test
    void loadsLinesAfterQuoteInsideUnquotedField() throws IOException {
        replica.defineTableAs(TestReplica.POLLS.replace("octets: bigint", "octets: bigint, part: text")
                + "settle: 0s\non_change: append");
        replica.writeFile("polls/a.csv", "polled_at,octets,part\n" + TestReplica.toInstant(1) + ",1,5\" disk\n");
        replica.sync();
        replica.appendToFile("polls/a.csv", TestReplica.toInstant(2) + ",2,fan\n");
        replica.sync();

        assertThat(replica.selectColumn("part")).containsExactly("5\" disk", "fan");
    }

    @Test
    void loadsUnterminatedLastLineAtPathThatReceivesCompleteFiles() throws IOException {
        replica.defineTable("on_change: append");
        replica.writeFile(LOG, buildCsv(1));
        replica.sync();
        replica.writeFile(LOG, buildCsv(2) + toInstant(3) + ",4");
        replica.sync();
        assertThat(replica.selectValues()).containsExactly(1, 2, 4);

        replica.appendToFile(LOG, "2\n");
        replica.sync();
        assertThat(replica.selectValues()).containsExactly(1, 2, 42);
    }

    @Test
    void loadsUnterminatedLastLineOfGrowingLogAfterTimeout() throws IOException {
        replica.defineTable("on_change: append");
        replica.writeFile(LOG, buildCsv(1));
        replica.sync();
        replica.appendToFile(LOG, buildLines(2) + toInstant(3) + ",3");
        replica.sync();
        replica.clockOffset = Duration.ofMinutes(4);
        replica.sync();
        assertThat(replica.selectValues()).containsExactly(1, 2);

        replica.clockOffset = Duration.ofMinutes(6);
        replica.sync();
        assertThat(replica.selectValues()).containsExactly(1, 2, 3);
    }

    @Test
    void reportsHeldBackLineAndItsLossToOverwrite() throws IOException {
        replica.defineTable("on_change: append");
        replica.writeFile(LOG, buildCsv(1));
        replica.sync();
        replica.appendToFile(LOG, toInstant(2) + ",2");
        replica.sync();
        assertThat(FileProblem.summarizeAll(replica.getDirectory(), Instant.now()))
                .containsOnlyKeys(FileProblem.Kind.LINE_HELD_BACK);
        assertThat(FileProblem.summarize(replica.getDirectory(), Instant.now())).isEmpty();

        replica.writeFile(LOG, buildCsv(3));
        replica.sync();
        assertThat(FileProblem.summarize(replica.getDirectory(), Instant.now()))
                .containsOnlyKeys(FileProblem.Kind.LINE_LOST);
    }

    @Test
    void loadsEachSingleRowDeliveryThatHasNoLineBreak() throws IOException {
        replica.defineTable("on_change: append");
        for (int hour = 1; hour <= 2; hour++) {
            replica.writeFile(LOG, buildCsv() + toInstant(hour) + "," + hour);
            replica.sync();
        }

        assertThat(replica.selectValues()).containsExactly(1, 2);
    }
}
