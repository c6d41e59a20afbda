package dev.freshet.model.topic;

import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.Definition;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.definition.TopicName;
import dev.freshet.model.definition.TopicSource;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.schema.Schema;
import dev.freshet.model.time.Times;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Builds a table that reads a topic, with {@code lateness: 10m}. */
final class TopicTables {
    private static final TopicName TOPIC = new TopicName(Optional.empty(), "clicks");

    private TopicTables() {}

    static Table createTable(long revision) {
        Feed feed = new Feed(
                "",
                List.of(),
                Feed.FileFormat.JSON,
                Optional.empty(),
                Optional.empty(),
                Feed.CsvOptions.DEFAULTS,
                ZoneOffset.UTC,
                Optional.empty(),
                Duration.ZERO,
                Optional.of(Duration.ofMinutes(10)),
                Feed.LateRowPolicy.LOAD,
                Feed.OnChange.REPLACE,
                Feed.OnDelete.KEEP,
                true,
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Optional.of(new TopicSource(TOPIC, Times.BEGINNING, false)),
                Optional.empty());
        Definition definition = new Definition(
                feed,
                Optional.of("t"),
                Duration.ofHours(1),
                Optional.empty(),
                Optional.empty(),
                1,
                Optional.empty(),
                List.of(),
                Map.of(),
                List.of(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty());
        return new Table(
                "clicks",
                "clicks",
                revision,
                "",
                definition,
                Schema.EMPTY.evolve(Map.of("t", "TIMESTAMP"), Optional.of("t")),
                Optional.empty(),
                List.of(),
                false);
    }

    static Directory createDirectory(List<PartitionOffsets> partitions) {
        return Directory.empty("clicks")
                .preview(List.of(
                        new Change.BeginRevision(1, createTable(1).schema()),
                        new Change.OpenTopic(new TopicIdentity(TOPIC, Optional.of("id"), 0)),
                        new Change.RecordOffsets(partitions)));
    }
}
