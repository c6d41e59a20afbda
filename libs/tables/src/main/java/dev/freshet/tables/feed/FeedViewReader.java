package dev.freshet.tables.feed;

import dev.freshet.analyzer.validation.SqlValidator;
import dev.freshet.engine.SqlEngine;
import dev.freshet.engine.SqlSession;
import dev.freshet.formats.FeedFile;
import dev.freshet.landing.ContentHash;
import dev.freshet.landing.FeedSource;
import dev.freshet.landing.LandedFile;
import dev.freshet.landing.TempFiles;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.FilePattern;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.model.directory.FileRecords;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.feed.LandedObjects;
import dev.freshet.model.time.Times;
import dev.freshet.tables.FeedLoader;
import dev.freshet.tables.ObjectStager;
import dev.freshet.tables.OpenRelation;
import dev.freshet.tables.TableWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Reads the landing files of tables with {@code load: false}. A separate engine parses them into the scratch directory for
 * the duration of one read, so the engine that runs users' SQL has no access to the landing area. Thread-safe.
 */
public final class FeedViewReader {
    /** Bounds the scratch space that copies and unpacked files take at one time. */
    private static final int MAX_BATCH_FILE_COUNT = 256;

    private final FeedSource source;
    private final SqlEngine engine;
    private final TableWriter writer;
    private final FeedLoader parser;

    /** The engine must be allowed to read the landing directory. */
    public FeedViewReader(FeedSource source, SqlEngine engine, TableWriter writer) {
        this.source = source;
        this.engine = engine;
        this.writer = writer;
        this.parser = new FeedLoader(new SqlValidator(engine), source.scratch());
    }

    /**
     * The rows that the files behind {@code landedObjects} hold now. A file that was deleted or has become invalid gives none;
     * the ingest service stamps its partitions when it detects that.
     */
    public OpenRelation open(Table table, Directory directory, List<DataObject> landedObjects) {
        directory.marks().feedError().ifPresent(fault -> {
            throw new FreshetException(
                    ErrorCode.SERVICE_UNAVAILABLE, "The files of '" + table.name() + "' cannot be read. " + fault);
        });
        List<FileRecord> files = findRecords(directory, landedObjects);
        ObjectStager staging = writer.createStager(directory);
        try (SqlSession session = engine.openSession()) {
            List<DataObject> objects = new ArrayList<>();
            for (int from = 0; from < files.size(); from += MAX_BATCH_FILE_COUNT) {
                List<FileRecord> batch = files.subList(from, Math.min(files.size(), from + MAX_BATCH_FILE_COUNT));
                objects.addAll(parseFiles(session, staging, table, directory, batch));
            }
            return new OpenRelation(staging.buildScan(directory.getSchema(table).columns(), objects), staging::close);
        } catch (RuntimeException e) {
            staging.close();
            throw e;
        }
    }

    /** Throws {@code version_gone} unless the files behind {@code landedObjects} still have the content that {@code directory} recorded. */
    public void requireUnchanged(Table table, Directory directory, List<DataObject> landedObjects) {
        for (FileRecord record : findRecords(directory, landedObjects)) {
            Optional<LandedFile> file = source.landing().findFile(record.path());
            if (file.isEmpty()
                    || !(file.get().signature().equals(record.signature()) || hasContent(file.get(), record))) {
                throw new FreshetException(
                        ErrorCode.VERSION_GONE,
                        "Cannot read version " + directory.version() + " of '" + table.name()
                                + "': the table has `load: false`, and its file '" + record.path() + "' has since been "
                                + (file.isEmpty() ? "deleted." : "changed."));
            }
        }
    }

    private boolean hasContent(LandedFile file, FileRecord record) {
        try (TempFiles tempFiles = new TempFiles(source.scratch())) {
            Optional<Path> local = file.bytes() == record.bytes()
                    ? source.landing().fetchFile(file, tempFiles.allocate())
                    : Optional.empty();
            return local.isPresent()
                    && ContentHash.read(local.get(), 0, file.bytes()).equals(ContentHash.of(record));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The records of a view are never archived. */
    private static List<FileRecord> findRecords(Directory directory, List<DataObject> landedObjects) {
        FileRecords records = directory.getFileState().recentRecords();
        return landedObjects.stream()
                .map(object -> records.findByPath(LandedObjects.getPath(object)).orElseThrow())
                .toList();
    }

    private List<DataObject> parseFiles(
            SqlSession session, ObjectStager staging, Table table, Directory directory, List<FileRecord> files) {
        FilePattern pattern = FilePattern.parse(table.findFeed().orElseThrow().files());
        try (TempFiles tempFiles = new TempFiles(source.scratch())) {
            List<FeedFile> inputs = files.stream()
                    .filter(file -> pattern.matches(file.path()))
                    .flatMap(file -> fetchInput(table, pattern, file, tempFiles).stream())
                    .toList();
            Instant loadTime = files.stream().map(FileRecord::loadedAt).reduce(Times.BEGINNING, Times::max);
            return inputs.isEmpty()
                    ? List.of()
                    : parser.load(session, staging, table, inputs, RowTimeLimits.getLimits(table, directory, loadTime))
                            .objects();
        }
    }

    private Optional<FeedFile> fetchInput(Table table, FilePattern pattern, FileRecord file, TempFiles tempFiles) {
        FilePattern.PathCaptures captured = pattern.extractCaptures(file.path());
        return source.landing()
                .findFile(file.path())
                .flatMap(found -> source.landing().fetchFile(found, tempFiles.allocate()))
                .map(local -> new FeedFile(
                                file.id(),
                                file.path(),
                                source.programs().runExtractor(table, file.path(), local, tempFiles.allocate()),
                                captured.values(),
                                captured.fileTime(),
                                file.lateBefore(),
                                0)
                        .withLandedAt(file.landedAt()));
    }
}
