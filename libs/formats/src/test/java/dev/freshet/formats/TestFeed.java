package dev.freshet.formats;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.freshet.analyzer.validation.SqlValidator;
import dev.freshet.analyzer.validation.ValidatedExpression;
import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlEngine;
import dev.freshet.engine.SqlSession;
import dev.freshet.formats.parser.Message;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.definition.FeedColumn;
import dev.freshet.model.definition.FilePattern;
import dev.freshet.model.schema.Column;
import dev.freshet.model.schema.Schema;
import dev.freshet.model.time.TimeRanges;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.io.FileUtils;

/** A raw table that reads its files as one batch on a real engine. */
public final class TestFeed {
    private static final Path ROOT =
            Path.of("target", "feeds", UUID.randomUUID().toString()).toAbsolutePath();
    private static final SqlEngine ENGINE =
            new SqlEngine(new SqlEngine.ResourceLimits(List.of(ROOT), ROOT.resolve("spill"), 512L << 20, 2));
    private static final SqlValidator VALIDATOR = new SqlValidator(ENGINE);

    private final RawTable table;
    private final Path landing = ROOT.resolve(UUID.randomUUID().toString());
    private final List<FeedFile> files = new ArrayList<>();
    private TimeLimits limits = TimeLimits.NONE;

    /**
     * Rows and rejects are strings with {@code |} between the values; a reject has its line, reason and text.
     *
     * @param writeCount how often the rows were written
     */
    public record Result(List<String> rows, List<String> rejects, List<FileOutcome> outcomes, int writeCount) {
        public FileOutcome.Read getOutcome(int id) {
            assertThat(outcomes.get(id)).isInstanceOf(FileOutcome.Read.class);
            return (FileOutcome.Read) outcomes.get(id);
        }

        public String getError(int id) {
            assertThat(outcomes.get(id)).isInstanceOf(FileOutcome.Failed.class);
            return ((FileOutcome.Failed) outcomes.get(id)).error();
        }

        public List<Integer> getRejectedLines() {
            return rejects.stream()
                    .map(reject -> Integer.valueOf(reject.substring(0, reject.indexOf('|'))))
                    .toList();
        }
    }

    /** Takes the keys of a definition that concern reading. The real parser is in a module that depends on this one. */
    public TestFeed(String yaml) {
        JsonNode keys = parseYaml(yaml);
        Feed feed = createFeed(keys);
        Map<String, String> types = new LinkedHashMap<>();
        Map<String, ValidatedExpression> expressions = new HashMap<>();
        for (FeedColumn column : feed.columns()) {
            types.put(column.name(), column.type());
            column.expr().ifPresent(sql -> expressions.put(column.name(), VALIDATOR.validateExpression(sql)));
        }
        FilePattern pattern = FilePattern.parse(feed.files());
        pattern.getCaptureNames().forEach(capture -> types.put(capture, "VARCHAR"));
        if (pattern.hasTime()) {
            types.put(FilePattern.FILE_TIME, "TIMESTAMP");
        }
        table = new RawTable(
                feed,
                Schema.EMPTY.evolve(types, getText(keys, "time")),
                expressions,
                feed.where().map(VALIDATOR::validateExpression));
    }

    /** Loads one file. */
    public static Result load(String yaml, String text) {
        return new TestFeed(yaml).addFile(text).load();
    }

    public static byte[] compressGzip(String text) throws IOException {
        ByteArrayOutputStream compressed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(compressed)) {
            out.write(text.getBytes(StandardCharsets.UTF_8));
        }
        return compressed.toByteArray();
    }

    /** Returns the bytes of a Parquet file with the rows of a query. */
    public static byte[] buildParquet(String query) throws IOException {
        Path file = Files.createDirectories(ROOT).resolve(UUID.randomUUID() + ".parquet");
        try (SqlSession session = ENGINE.openSession()) {
            session.execute("COPY (" + query + ") TO " + Sql.quoteString(file.toString()));
        }
        return Files.readAllBytes(file);
    }

    public Feed getFeed() {
        return table.feed();
    }

    public Map<String, String> validate() {
        try (SqlSession session = ENGINE.openSession()) {
            return FeedValidator.validate(session, table);
        }
    }

    public TestFeed addFile(String text) {
        return addFile(text.getBytes(StandardCharsets.UTF_8));
    }

    public TestFeed addFile(byte[] bytes) {
        return addFile("file" + files.size(), bytes);
    }

    public TestFeed addFile(String path, String text) {
        return addFile(path, text.getBytes(StandardCharsets.UTF_8));
    }

    /** Files get the ids 0, 1, 2 and so on. */
    public TestFeed addFile(String path, byte[] bytes) {
        Path local = landing.resolve(path);
        try {
            FileUtils.writeByteArrayToFile(local.toFile(), bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        FilePattern.PathCaptures captured =
                FilePattern.parse(table.feed().files()).extractCaptures(path);
        files.add(new FeedFile(files.size(), path, local, captured.values(), captured.fileTime(), Optional.empty(), 0));
        return this;
    }

    public TestFeed addMessages(List<Message> messages) {
        files.add(FeedFile.ofMessages(files.size(), "topic", messages, Optional.empty()));
        return this;
    }

    public TestFeed updateLastFile(UnaryOperator<FeedFile> update) {
        files.add(update.apply(files.remove(files.size() - 1)));
        return this;
    }

    public TestFeed withTimeLimits(TimeLimits newLimits) {
        limits = newLimits;
        return this;
    }

    public Result load() {
        return query("SELECT * EXCLUDE (" + Column.FILE_ID.name() + ") FROM feed");
    }

    /** Loads the files, and returns the rows of a query over the table {@code feed}. */
    public Result query(String sql) {
        AtomicInteger writeCount = new AtomicInteger();
        try (SqlSession session = ENGINE.openSession();
                FileBatchReader reader = new FileBatchReader(session, table, limits, ROOT)) {
            List<String> rows = reader.readFiles(files, query -> {
                writeCount.incrementAndGet();
                session.execute("CREATE OR REPLACE TEMPORARY TABLE feed AS " + query);
                return queryRows(session, sql);
            });
            List<String> rejects = reader.getRejectsQuery()
                    .map(query -> queryRows(session, "SELECT line, reason, text FROM (" + query + ")"))
                    .orElse(List.of());
            RowCounts counts = new RowCounts(Map.of(), TimeRanges.NONE);
            return new Result(
                    rows,
                    rejects,
                    files.stream().map(file -> reader.getOutcome(file, counts)).toList(),
                    writeCount.get());
        }
    }

    private static List<String> queryRows(SqlSession session, String query) {
        return session.queryList(
                "SELECT concat_ws('|', *COLUMNS(*)) FROM (SELECT coalesce(COLUMNS(*)::VARCHAR, 'NULL') FROM (" + query
                        + "))",
                row -> row.getString(1));
    }

    private static JsonNode parseYaml(String yaml) {
        try {
            return new YAMLMapper().readTree(yaml);
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException(e);
        }
    }

    private static Feed createFeed(JsonNode keys) {
        JsonNode csv = keys.path("csv");
        return new Feed(
                keys.path("files").asText("**"),
                keys.path("columns")
                        .propertyStream()
                        .map(column -> createColumn(column.getKey(), column.getValue()))
                        .toList(),
                Feed.FileFormat.valueOf(keys.path("format").asText("csv").toUpperCase(Locale.ROOT)),
                getText(keys, "pattern"),
                getText(keys, "records"),
                new Feed.CsvOptions(
                        getText(csv, "delimiter"),
                        getText(csv, "decimal"),
                        csv.path("header").asBoolean(true),
                        getText(csv, "skip").map(Integer::valueOf),
                        getTexts(csv, "nulls"),
                        getText(csv, "encoding"),
                        getText(csv, "quote"),
                        getText(csv, "escape"),
                        getText(csv, "comment"),
                        getText(csv, "footer")),
                ZoneId.of(keys.path("timezone").asText("UTC")),
                getText(keys, "where"),
                Duration.ZERO,
                Optional.empty(),
                Feed.LateRowPolicy.LOAD,
                Feed.OnChange.REPLACE,
                Feed.OnDelete.KEEP,
                true,
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty());
    }

    private static FeedColumn createColumn(String name, JsonNode keys) {
        String type = getText(keys, "type").orElseGet(keys::asText).toUpperCase(Locale.ROOT);
        return new FeedColumn(
                name,
                Map.of("TEXT", "VARCHAR", "INT", "INTEGER").getOrDefault(type, type),
                getTexts(keys, "from"),
                getTexts(keys, "format"),
                getText(keys, "expr"),
                keys.path("required").asBoolean(),
                getText(keys, "metadata"));
    }

    private static Optional<String> getText(JsonNode keys, String key) {
        return keys.optional(key).map(JsonNode::asText);
    }

    private static List<String> getTexts(JsonNode keys, String key) {
        return keys.path(key).isTextual()
                ? List.of(keys.path(key).asText())
                : keys.path(key).valueStream().map(JsonNode::asText).toList();
    }
}
