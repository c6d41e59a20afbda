package dev.freshet.ingest.file;

import static dev.freshet.ingest.file.TestReplica.buildCsv;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.model.directory.FileRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DuplicateFilesTest extends SingleReplicaTest {
    @Test
    void skipsCopyUnderSecondName() throws IOException {
        landOriginalAndCopy();

        assertThat(replica.selectValues()).containsExactly(1, 2);
        assertThat(replica.getFile("polls/copy.csv").state()).isEqualTo(FileRecord.State.DUPLICATE);
        assertThat(replica.getFile("polls/copy.csv").duplicateOf())
                .contains(replica.getFile("polls/a.csv").id());
    }

    @Test
    void skipsCopyInSameBatch() throws IOException {
        replica.writeFile("polls/a.csv", buildCsv(1, 2));
        replica.writeFile("polls/b.csv", buildCsv(1, 2));
        replica.defineTable();
        replica.sync();

        assertThat(replica.selectValues()).containsExactly(1, 2);
    }

    @Test
    void loadsCopyUnderOnDuplicateLoad() throws IOException {
        landOriginalAndCopy("on_duplicate: load");

        assertThat(replica.selectValues()).containsExactly(1, 1, 2, 2);
    }

    @Test
    void loadsCopyWhenOriginalIsReplaced() throws IOException {
        landOriginalAndCopy();

        replica.writeFile("polls/a.csv", buildCsv(3));
        replica.sync();

        assertThat(replica.selectValues()).containsExactly(1, 2, 3);
    }

    @Test
    void loadsCopyWhenOriginalIsDeleted() throws IOException {
        landOriginalAndCopy("on_delete: retract");

        Files.delete(replica.root.resolve("polls/a.csv"));
        replica.sync();

        assertThat(replica.selectValues()).containsExactly(1, 2);
        assertThat(replica.getFile("polls/copy.csv").state()).isEqualTo(FileRecord.State.LOADED);
    }

    @Test
    void matchesDistinctContentsUnderRandomChanges() throws IOException {
        replica.defineTable("on_delete: retract");
        replica.writeFile("polls/anchor.csv", buildCsv(0));
        Random random = new Random(1);
        Map<String, Integer> contentByPath = new HashMap<>();
        for (int step = 0; step < 30; step++) {
            String path = "polls/" + random.nextInt(4) + ".csv";
            if (random.nextInt(3) == 0) {
                Files.deleteIfExists(replica.root.resolve(path));
                contentByPath.remove(path);
            } else {
                int value = 1 + random.nextInt(3);
                replica.writeFile(path, buildCsv(value));
                contentByPath.put(path, value);
            }
            if (random.nextBoolean()) {
                replica.sync();
                assertThat(replica.selectValues())
                        .as("step %d", step)
                        .isEqualTo(Stream.concat(Stream.of(0), contentByPath.values().stream())
                                .distinct()
                                .sorted()
                                .toList());
            }
        }
    }

    private void landOriginalAndCopy(String... keys) throws IOException {
        replica.defineTable(keys);
        replica.writeFile("polls/a.csv", buildCsv(1, 2));
        replica.sync();
        replica.writeFile("polls/copy.csv", buildCsv(1, 2));
        replica.sync();
    }
}
