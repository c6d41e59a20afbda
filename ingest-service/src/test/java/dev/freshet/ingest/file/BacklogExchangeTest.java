package dev.freshet.ingest.file;

import static dev.freshet.ingest.file.TestReplica.buildCsv;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.bus.message.LoadFiles;
import dev.freshet.landing.ExternalProgram;
import dev.freshet.landing.ProgramRegistry;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.testkit.Await;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BacklogExchangeTest {
    /** With an extractor, a batch has 64 files. */
    private static final int FILE_COUNT = 200;

    private static final ProgramRegistry PROGRAMS = new ProgramRegistry(
            Map.of(), Map.of("copy", new ExternalProgram("copy", List.of("cat"), Duration.ofMinutes(1), Map.of())));

    @TempDir
    Path home;

    @Test
    void loadsEachFileOnceWhenOffersAreRepeatedOrLost() throws IOException {
        try (TestReplica owner = new TestReplica(home, PROGRAMS, UnaryOperator.identity());
                TestReplica helper = new TestReplica(home, PROGRAMS, UnaryOperator.identity())) {
            owner.ownsKey = key -> !key.contains("/");
            helper.ownsKey = key -> key.endsWith("/0");
            AtomicInteger responseCount = new AtomicInteger();
            helper.sender = message -> {
                owner.feeds.onMessage(message);
                responseCount.incrementAndGet();
            };
            owner.sender = message -> {
                int expectedCount =
                        responseCount.get() + (((LoadFiles) message).shardKey().endsWith("/0") ? 2 : 0);
                helper.feeds.onMessage(message);
                helper.feeds.onMessage(message);
                Await.until("the helper's responses", () -> responseCount.get() >= expectedCount);
            };
            for (int i = 0; i < FILE_COUNT; i++) {
                owner.writeFile("polls/" + i + ".csv", buildCsv(i));
            }
            owner.defineTable("extract: copy");
            owner.sync();

            assertThat(owner.selectValues())
                    .isEqualTo(IntStream.range(0, FILE_COUNT).boxed().toList());
            assertThat(owner.listFiles())
                    .hasSize(FILE_COUNT)
                    .extracting(FileRecord::id)
                    .doesNotHaveDuplicates();
            assertThat(helper.loadedFileCount).hasValue(64);
            assertThat(owner.loadedFileCount).hasValue(FILE_COUNT - 64);
        }
    }
}
