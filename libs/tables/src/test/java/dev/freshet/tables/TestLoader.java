package dev.freshet.tables;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.analyzer.validation.SqlValidator;
import dev.freshet.definitions.compile.CatalogCompiler;
import dev.freshet.definitions.compile.ChangeValidator;
import dev.freshet.definitions.compile.CompilationResult;
import dev.freshet.definitions.yaml.DefinitionFile;
import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlEngine;
import dev.freshet.engine.SqlSession;
import dev.freshet.formats.FeedFile;
import dev.freshet.formats.FileOutcome;
import dev.freshet.formats.RejectColumns;
import dev.freshet.formats.TimeLimits;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.FilePattern;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.schema.Column;
import dev.freshet.store.cache.FileStoreObjects;
import dev.freshet.store.object.FileSystemStore;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.io.FileUtils;

/** A raw table that loads its files as one batch on a real engine. */
final class TestLoader {
    private static final Path ROOT =
            Path.of("target", "feeds", UUID.randomUUID().toString()).toAbsolutePath();
    static final SqlEngine ENGINE =
            new SqlEngine(new SqlEngine.ResourceLimits(List.of(ROOT), ROOT.resolve("spill"), 512L << 20, 2));
    private static final SqlValidator GUARD = new SqlValidator(ENGINE);
    private static final FeedLoader LOADER = new FeedLoader(GUARD, ROOT);
    private static final CatalogCompiler COMPILER = new CatalogCompiler(ENGINE);

    private final Table table;
    private final Path landing = ROOT.resolve(UUID.randomUUID().toString());
    private final List<FeedFile> files = new ArrayList<>();
    private TimeLimits limits = TimeLimits.NONE;

    /** Rows and rejects are strings with {@code |} between the values; a reject has its line, reason and text. */
    record Result(List<String> rows, List<String> rejects, FeedLoader.ParsedFiles loaded) {
        FileOutcome.Read getOutcome(long id) {
            assertThat(loaded.files().get(id)).isInstanceOf(FileOutcome.Read.class);
            return (FileOutcome.Read) Objects.requireNonNull(loaded.files().get(id));
        }

        List<Integer> getRejectedLines() {
            return rejects.stream()
                    .map(reject -> Integer.valueOf(reject.substring(0, reject.indexOf('|'))))
                    .toList();
        }
    }

    /** The definition matches every file unless it has {@code files}. */
    TestLoader(String yaml) {
        CompilationResult compilation = compile(yaml);
        assertThat(compilation.problems()).isEmpty();
        table = compilation.tables().get(0);
    }

    static CompilationResult compile(String yaml) {
        String complete = yaml.contains("files:") ? yaml : "files: \"**\"\n" + yaml;
        return COMPILER.compile(Catalog.EMPTY, List.of(DefinitionFile.of("feed", complete)), ChangeValidator.NONE);
    }

    /** Loads one file. */
    static Result load(String yaml, String text) {
        return new TestLoader(yaml).addFile(text).load();
    }

    static byte[] compressGzip(String text) throws IOException {
        ByteArrayOutputStream compressed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(compressed)) {
            out.write(text.getBytes(StandardCharsets.UTF_8));
        }
        return compressed.toByteArray();
    }

    TestLoader addFile(String text) {
        return addFile(text.getBytes(StandardCharsets.UTF_8));
    }

    TestLoader addFile(byte[] bytes) {
        return addFile("file" + files.size(), bytes);
    }

    /** Files get the ids 0, 1, 2 and so on. */
    TestLoader addFile(String path, byte[] bytes) {
        Path local = landing.resolve(path);
        try {
            FileUtils.writeByteArrayToFile(local.toFile(), bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        FilePattern.PathCaptures captured =
                FilePattern.parse(table.findFeed().orElseThrow().files()).extractCaptures(path);
        files.add(new FeedFile(files.size(), path, local, captured.values(), captured.fileTime(), Optional.empty(), 0));
        return this;
    }

    /** Applies to the file that was added last. */
    TestLoader setLastFileOptions(Optional<Instant> lateBefore, long resumeAt) {
        FeedFile last = files.remove(files.size() - 1);
        files.add(new FeedFile(
                last.id(), last.path(), last.local(), last.captures(), last.fileTime(), lateBefore, resumeAt));
        return this;
    }

    TestLoader withTimeLimits(TimeLimits newLimits) {
        limits = newLimits;
        return this;
    }

    Result load() {
        return query("SELECT * EXCLUDE (" + Column.FILE_ID.name() + ") FROM feed");
    }

    /** Loads the files, and returns the rows of a query over the table {@code feed}. */
    Result query(String sql) {
        TableWriter writer = new TableWriter(
                new FileStoreObjects(new FileSystemStore(ROOT.resolve("store"))), ROOT, InstantSource.system());
        try (SqlSession session = ENGINE.openSession();
                ObjectStager staging = writer.createStager(Directory.empty(table.id()))) {
            FeedLoader.ParsedFiles loaded = LOADER.load(session, staging, table, files, limits);
            String rows = staging.buildScan(TableWriter.getStoredColumns(table, table.schema()), loaded.objects());
            String rejects = staging.buildScan(
                    RejectColumns.COLUMNS, loaded.rejects().stream().toList());
            return new Result(
                    queryRows(session, Sql.withRelations(Map.of("feed", rows), sql)),
                    queryRows(
                            session,
                            "SELECT line, reason, text FROM (" + rejects + ") ORDER BY " + Column.FILE_ID.name()
                                    + ", line"),
                    loaded);
        }
    }

    private static List<String> queryRows(SqlSession session, String query) {
        return session.queryList(
                "SELECT concat_ws('|', *COLUMNS(*)) FROM (SELECT coalesce(COLUMNS(*)::VARCHAR, 'NULL') FROM (" + query
                        + "))",
                row -> row.getString(1));
    }
}
