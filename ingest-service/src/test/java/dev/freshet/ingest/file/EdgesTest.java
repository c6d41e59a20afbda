package dev.freshet.ingest.file;

import static dev.freshet.ingest.file.TestReplica.buildCsv;
import static dev.freshet.ingest.file.TestReplica.toInstant;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.CommitProposal;
import dev.freshet.testkit.Await;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class EdgesTest extends SingleReplicaTest {
    @Test
    void advancesSafeEdgeAndCountsLateRows() throws IOException {
        replica.defineTable("lateness: 2h");
        replica.writeFile("polls/a.csv", buildCsv(10));
        replica.sync();
        replica.writeFile("polls/b.csv", buildCsv(7, 8, 9));
        replica.sync();

        assertThat(replica.getDirectory().marks().safeEdge()).contains(toInstant(8));
        assertThat(replica.selectValues()).containsExactly(7, 8, 9, 10);
        assertThat(replica.getFile("polls/b.csv").late()).isEqualTo(1);
    }

    @Test
    void rejectsLateRowsButNotRebuiltRows() throws IOException {
        replica.defineTable("lateness: 2h", "late: reject");
        replica.writeFile("polls/a.csv", buildCsv(1, 10));
        replica.sync();
        replica.writeFile("polls/b.csv", buildCsv(7, 20));
        replica.sync();

        replica.rebuildTable();
        replica.sync();

        assertThat(replica.selectValues()).containsExactly(1, 10, 20);
        assertThat(replica.listRejects()).singleElement().asString().startsWith("polls/b.csv:2");
    }

    @Test
    void appliesPunctuationAfterEarlierFiles() throws IOException {
        replica.defineTableAs(TestReplica.POLLS + "settle: 300ms\nlate: reject");
        replica.sync();
        replica.writeFile("polls/a.csv", buildCsv(1));

        replica.commands.addPunctuation("polls", toInstant(5));
        assertThat(replica.commands.addPunctuation("polls", toInstant(3)).before())
                .isEqualTo(toInstant(5));

        Await.until("the edge", () -> replica.getDirectory().marks().safeEdge().isPresent());
        assertThat(replica.getDirectory().marks().safeEdge()).contains(toInstant(5));
        assertThat(replica.selectValues()).containsExactly(1);
    }

    @Test
    void rejectsRowsAndPunctuationFarInFuture() throws IOException {
        Instant ahead = Instant.now().plus(Duration.ofDays(2));
        replica.defineTable();
        replica.writeFile("polls/a.csv", buildCsv(1) + ahead + ",2\n");
        replica.sync();

        assertThat(replica.selectValues()).containsExactly(1);
        assertThat(replica.listRejects()).singleElement().asString().contains("more than 1d ahead", "`max_future`");
        assertThatThrownBy(() -> replica.commands.addPunctuation("polls", ahead))
                .hasMessageContaining("a day ahead");
    }

    @Test
    void rejectsRowsBelowFloor() throws IOException {
        replica.defineTable("keep: 1d");
        replica.sync();
        replica.getLog()
                .commit(head -> Optional.of(CommitProposal.of(Commit.Kind.EXPIRY, new Change.Expire(toInstant(5)))));

        replica.writeFile("polls/a.csv", buildCsv(4, 5));
        replica.sync();

        assertThat(replica.selectValues()).containsExactly(5);
        assertThat(replica.listRejects()).singleElement().asString().contains("`keep`");
    }

    @Test
    void rebuildSkipsExpiredFiles() throws IOException {
        replica.defineTable("keep: 1d");
        replica.writeFile("polls/a.csv", buildCsv(1));
        replica.sync();
        replica.getLog()
                .commit(head -> Optional.of(CommitProposal.of(Commit.Kind.EXPIRY, new Change.Expire(toInstant(5)))));

        replica.rebuildTable();
        replica.sync();

        assertThat(replica.listRejects()).isEmpty();
    }

    @Test
    void setsBacklogFlagWhileFileWaits() throws IOException {
        replica.defineTableAs(TestReplica.POLLS + "keep: 1d\nsettle: 1h");
        replica.writeFile("polls/a.csv", buildCsv(1));
        Await.until("the mark", () -> replica.getDirectory().marks().hasBacklog());

        Files.delete(replica.root.resolve("polls/a.csv"));

        Await.until("its release", () -> !replica.getDirectory().marks().hasBacklog());
    }

    @Test
    void loadsRowsWithinMaxFuture() throws IOException {
        Instant nextYear = Instant.now().plus(Duration.ofDays(365));
        replica.defineTable("max_future: 400d");
        replica.writeFile("polls/a.csv", buildCsv(1) + nextYear + ",2\n" + nextYear.plus(Duration.ofDays(40)) + ",3\n");
        replica.sync();

        assertThat(replica.selectValues()).containsExactly(1, 2);
        assertThat(replica.listRejects()).singleElement().asString().contains("more than 400d ahead");
    }

    @Test
    void keepsSafeEdgeBehindClockAfterRowFromFastClock() throws IOException {
        replica.defineTable("lateness: 1h", "late: reject");
        replica.writeFile("polls/fast.csv", buildCsv() + Instant.now().plus(Duration.ofHours(8)) + ",1\n");
        replica.sync();
        replica.writeFile("polls/correct.csv", buildCsv() + Instant.now() + ",2\n");
        replica.sync();

        assertThat(replica.selectValues()).containsExactly(1, 2);
        assertThat(replica.getDirectory().marks().safeEdge().orElseThrow()).isBefore(Instant.now());
    }
}
