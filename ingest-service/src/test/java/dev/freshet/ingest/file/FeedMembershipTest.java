package dev.freshet.ingest.file;

import static dev.freshet.ingest.file.TestReplica.buildCsv;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.model.directory.Notice;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** Which files belong to a feed, and what is reported about the others. */
class FeedMembershipTest extends SingleReplicaTest {
    @Test
    void skipsJobBookkeepingAndDecodesHiveValues() throws IOException {
        replica.defineTableAs(TestReplica.POLLS.replace("polls/**", "polls/**/city={city}/*") + "settle: 0s");
        replica.writeFile("polls/city=Biel%2FBienne+Z%C3%BCrich 5%/part-0.csv", buildCsv(1));
        replica.writeFile("polls/city=__HIVE_DEFAULT_PARTITION__/part-0.csv", buildCsv(2));
        replica.writeFile("polls/_run=1/city=Oslo/part-0.csv", buildCsv(3));
        replica.writeFile("polls/_temporary/0/city=Oslo/part-0.csv", buildCsv(4));
        replica.writeFile("polls/_run=1/city=Oslo/_SUCCESS", "{}");
        replica.sync();

        assertThat(replica.selectColumn("city")).containsExactly("Biel/Bienne+Zürich 5%", null, "Oslo");
        assertThat(replica.listFiles()).hasSize(3);
        assertThat(replica.getDirectory().marks().notices()).isEmpty();
    }

    @Test
    void reportsUnmatchedNeighboursAndLinkedDirectoriesUntilTheyAreGone() throws IOException {
        replica.defineTableAs(TestReplica.POLLS.replace("polls/**", "polls/**/*.csv") + "settle: 0s");
        replica.writeFile("polls/a.csv", buildCsv(1));
        replica.writeFile("polls/b.CSV", buildCsv(2));
        replica.writeFile("polls/README.md", "notes");
        Path link = Files.createSymbolicLink(
                replica.root.resolve("polls/archive"), Files.createDirectory(home.resolve("archive")));
        replica.sync();

        assertThat(replica.getDirectory().marks().notices())
                .singleElement()
                .extracting(Notice::message)
                .asString()
                .contains("polls/b.CSV", "polls/archive")
                .doesNotContain("README");

        Files.delete(link);
        Files.delete(replica.root.resolve("polls/b.CSV"));
        replica.sync();
        assertThat(replica.getDirectory().marks().notices()).isEmpty();
    }

    @Test
    void reportsVanishedSubdirectoryWithoutRetractingAndLoadsOtherFiles() throws IOException {
        replica.defineTable("on_delete: retract");
        replica.writeFile("polls/east/2025/a.csv", buildCsv(1));
        replica.writeFile("polls/west/a.csv", buildCsv(2));
        replica.sync();

        Files.move(replica.root.resolve("polls/east"), home.resolve("east"));
        replica.writeFile("polls/west/b.csv", buildCsv(3));

        assertThatThrownBy(replica::sync).hasMessageContaining("freshet retract polls polls/east/");
        assertThat(replica.selectValues()).containsExactly(1, 2, 3);
        assertThat(replica.getDirectory().marks().feedError()).isPresent();

        replica.commands.retractFiles("polls", "polls/east/");
        replica.sync();
        assertThat(replica.selectValues()).containsExactly(2, 3);
        assertThat(replica.getDirectory().marks().feedError()).isEmpty();
    }

    @Test
    void replacesRowsOfOverwrittenPartitionDirectory() throws IOException {
        replica.defineTable("on_delete: retract");
        replica.writeFile("polls/day=1/part-a.csv", buildCsv(1));
        replica.writeFile("polls/day=2/part-a.csv", buildCsv(2));
        replica.sync();

        Path staged = Files.createDirectory(home.resolve("staged"));
        Files.writeString(staged.resolve("part-b.csv"), buildCsv(3));
        Files.move(replica.root.resolve("polls/day=1"), home.resolve("old"));
        Files.move(staged, replica.root.resolve("polls/day=1"));
        replica.sync();

        assertThat(replica.selectValues()).containsExactly(2, 3);
    }
}
