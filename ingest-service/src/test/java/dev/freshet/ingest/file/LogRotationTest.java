package dev.freshet.ingest.file;

import static dev.freshet.ingest.file.TestReplica.buildCsv;
import static dev.freshet.ingest.file.TestReplica.buildLines;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.landing.ProgramRegistry;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.model.directory.Notice;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LogRotationTest extends SingleReplicaTest {
    private static final String LOG = "polls/app.log";

    @Test
    void continuesRenamedLogAndRebuildsItUnderNewName() throws IOException {
        loadLog("polls/**");
        replica.appendToFile(LOG, buildLines(3));
        renameFile(LOG, LOG + ".1");
        replica.writeFile(LOG, buildCsv(4));
        replica.sync();
        assertThat(replica.selectValues()).containsExactly(1, 2, 3, 4);

        replica.rebuildTable();
        replica.sync();
        assertThat(replica.selectValues()).containsExactly(1, 2, 3, 4);
        assertThat(replica.commands.retractFiles("polls", LOG + ".1").rows()).isEqualTo(3);
        assertThat(replica.selectValues()).containsExactly(4);
    }

    @Test
    void loadsLastLinesOfLogRotatedOutOfPattern() throws IOException {
        loadLog(LOG);
        replica.stopLoading();
        replica.appendToFile(LOG, buildLines(3));
        renameFile(LOG, LOG + ".1");
        compressFile(LOG + ".1");
        replica.writeFile(LOG, buildCsv(4));
        restartReplica(ProgramRegistry.EMPTY);
        replica.sync();

        assertThat(replica.selectValues()).containsExactly(1, 2, 3, 4);
        assertThat(replica.listFiles())
                .singleElement()
                .extracting(FileRecord::rows)
                .isEqualTo(4L);
    }

    @Test
    void skipsCopyThatLacksLinesLoadedBeforeTruncation() throws IOException {
        int[] hours = IntStream.range(0, 20).toArray();
        replica.defineTable("on_change: append");
        replica.writeFile(LOG, buildCsv(hours) + buildLines(20, 21, 22));
        replica.sync();
        Files.writeString(replica.root.resolve(LOG), "");
        replica.sync();
        replica.writeFile(LOG + ".1", buildCsv(hours));
        replica.sync();

        assertThat(replica.selectValues())
                .isEqualTo(IntStream.rangeClosed(0, 22).boxed().toList());
    }

    @Test
    void loadsUnrelatedFileWithSameHeader() throws IOException {
        loadLog("polls/**");
        replica.writeFile(LOG + ".1", buildCsv(7));
        replica.writeFile("polls/other.log", buildCsv(8, 9, 10));
        replica.sync();

        assertThat(replica.selectValues()).containsExactly(1, 2, 7, 8, 9, 10);
    }

    @Test
    void loadsRotatedLogOnceUnderOnDuplicateLoad() throws IOException {
        replica.defineTable("on_change: append", "on_duplicate: load");
        replica.writeFile(LOG, buildCsv(1));
        replica.sync();
        renameFile(LOG, LOG + ".1");
        replica.writeFile("polls/other.log", buildCsv(1));
        replica.sync();

        assertThat(replica.selectValues()).containsExactly(1, 1);
    }

    @Test
    void readsOnlyNewLinesOfLargeLog() throws IOException {
        String content = buildCsv() + buildLines(1).repeat(60_000);
        replica.defineTable("on_change: append");
        replica.writeFile(LOG, content);
        replica.sync();
        replica.stopLoading();
        // A load that read the middle of the file would detect this byte, and treat the file as new content.
        try (FileChannel channel = FileChannel.open(replica.root.resolve(LOG), StandardOpenOption.WRITE)) {
            channel.write(ByteBuffer.wrap(new byte[] {'\n'}), content.length() / 2);
        }
        replica.appendToFile(LOG, buildLines(2) + "never,0\n");
        restartReplica(ProgramRegistry.EMPTY);
        replica.sync();

        assertThat(replica.getFile(LOG).rows()).isEqualTo(60_001);
        assertThat(replica.listRejects()).singleElement().asString().startsWith(LOG + ":60003 ");
    }

    @Test
    void raisesNoticeWhenGrowingFileIsRotatedUnderReplace() throws IOException {
        replica.defineTable();
        for (String content : List.of(buildCsv(1), buildCsv(2), buildCsv(2, 3, 4), buildCsv(2, 4), buildCsv(2, 4, 5))) {
            replica.writeFile(LOG, content);
            replica.sync();
        }
        assertThat(replica.getDirectory().marks().notices()).isEmpty();

        replica.writeFile(LOG, buildCsv(6));
        replica.sync();

        assertThat(replica.getDirectory().marks().notices())
                .singleElement()
                .extracting(Notice::message)
                .asString()
                .contains(LOG, "3 earlier rows", "on_change: append");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void loadsEachLineOnceUnderRandomRotations(int seed) throws IOException {
        Random random = new Random(seed);
        replica.defineTable("on_change: append");
        replica.writeFile(LOG, buildCsv(0));
        int lineCount = 1;
        int rotationCount = 0;
        for (int step = 0; step < 24; step++) {
            String rotated = LOG + ".1";
            switch (random.nextInt(5)) {
                case 0, 1 -> {
                    shiftRotatedFiles(rotationCount++);
                    if (random.nextBoolean()) {
                        renameFile(LOG, rotated);
                    } else {
                        Files.copy(replica.root.resolve(LOG), replica.root.resolve(rotated));
                    }
                    Files.writeString(replica.root.resolve(LOG), buildCsv(lineCount++));
                }
                case 2 -> compressFile(rotated);
                default -> replica.appendToFile(LOG, buildLines(lineCount++));
            }
            if (random.nextBoolean() || step == 23) {
                replica.sync();
                assertThat(replica.selectValues())
                        .as("step %d", step)
                        .isEqualTo(IntStream.range(0, lineCount).boxed().toList());
            }
        }
    }

    private void loadLog(String pattern) throws IOException {
        replica.defineTableAs(TestReplica.POLLS.replace("polls/**", pattern) + "settle: 0s\non_change: append");
        replica.writeFile(LOG, buildCsv(1, 2));
        replica.sync();
    }

    private void shiftRotatedFiles(int count) throws IOException {
        for (int number = count; number >= 1; number--) {
            String suffix = Files.exists(replica.root.resolve(LOG + "." + number)) ? "" : ".gz";
            renameFile(LOG + "." + number + suffix, LOG + "." + (number + 1) + suffix);
        }
    }

    private void renameFile(String path, String newPath) throws IOException {
        Files.move(replica.root.resolve(path), replica.root.resolve(newPath));
    }

    private void compressFile(String path) throws IOException {
        Path file = replica.root.resolve(path);
        if (Files.exists(file)) {
            try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(replica.root.resolve(path + ".gz")))) {
                Files.copy(file, out);
            }
            Files.delete(file);
        }
    }
}
