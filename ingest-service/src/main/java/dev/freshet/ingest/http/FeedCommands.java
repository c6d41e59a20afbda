package dev.freshet.ingest.http;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.bus.message.FileLanded;
import dev.freshet.ingest.feed.CommitOutcomes;
import dev.freshet.ingest.feed.IngestContext;
import dev.freshet.ingest.file.load.FileRetractor;
import dev.freshet.landing.LandedFile;
import dev.freshet.landing.LandingArea;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.definition.FilePattern;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.CommitProposal;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.time.Times;
import dev.freshet.store.log.TableLog;
import java.io.InputStream;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.function.Consumer;

/** The operations that clients request on a feed. Any replica serves them, whichever one loads the feed. */
public final class FeedCommands {
    /** A file that has landed and will be loaded. */
    public record UploadResponse(
            @JsonProperty("table") String table,
            @JsonProperty("path") String path,
            @JsonProperty("bytes") long bytes) {}

    /** The table's latest punctuation. */
    public record PunctuationResponse(
            @JsonProperty("table") String table,
            @JsonProperty("before") Instant before) {}

    private final IngestContext context;
    private final LandingArea landing;
    private final long maxUploadBytes;
    private final Consumer<FileLanded> uploadListener;

    public FeedCommands(
            IngestContext context, LandingArea landing, long maxUploadBytes, Consumer<FileLanded> uploadListener) {
        this.maxUploadBytes = maxUploadBytes;
        this.context = context;
        this.landing = landing;
        this.uploadListener = uploadListener;
    }

    public UploadResponse uploadFile(String tableName, String path, InputStream content) {
        Table table = getRawTable(tableName);
        FilePattern pattern = FilePattern.parse(table.findFeed().orElseThrow().files());
        if (!pattern.matches(path)) {
            throw new FreshetException(
                    ErrorCode.BAD_REQUEST,
                    "The path '" + path + "' does not match '" + pattern + "', the files of '" + table.name()
                            + "'. It is relative to the landing root.");
        }
        pattern.extractCaptures(path);
        LandedFile file = landing.putFile(path, new UploadInputStream(content, maxUploadBytes));
        uploadListener.accept(new FileLanded(path, file.signature()));
        return new UploadResponse(table.name(), path, file.bytes());
    }

    public FileRetractor.RetractionResult retractFiles(String tableName, String path) {
        return new FileRetractor(context).retractFiles(getRawTable(tableName), path);
    }

    /** Records a punctuation. The safe edge follows once the files that landed before it are loaded. */
    public PunctuationResponse addPunctuation(String tableName, Instant before) {
        Table table = getRawTable(tableName);
        if (table.isKeyLog()) {
            throw new FreshetException(
                    ErrorCode.CONFLICT,
                    "The table '" + table.getOwnerName() + "' has a `primary_key`, so it has no safe edge.");
        }
        if (table.definition().time().isEmpty()) {
            throw new FreshetException(
                    ErrorCode.CONFLICT,
                    "The table '" + table.name() + "' has no `time` column, so it has no safe edge.");
        }
        if (Times.isLimit(before) || before.isAfter(context.clock().instant().plus(Feed.DEFAULT_MAX_FUTURE))) {
            throw new FreshetException(
                    ErrorCode.BAD_REQUEST,
                    "`before` is " + before
                            + ", but must be between the year 1 and a day ahead of the clock, because a punctuation cannot be undone.");
        }
        Instant punctuation = before.truncatedTo(ChronoUnit.MICROS);
        TableLog log = context.warehouse().getLog(table);
        CommitOutcomes.requireKnown(log.commit(
                head -> punctuation.isAfter(head.marks().punctuation().orElse(Times.BEGINNING))
                        ? Optional.of(CommitProposal.of(Commit.Kind.EDGE, new Change.Punctuate(punctuation)))
                        : Optional.empty()));
        return new PunctuationResponse(
                table.name(), log.getCached().marks().punctuation().orElseThrow());
    }

    private Table getRawTable(String tableName) {
        Catalog catalog = context.warehouse().getCatalogLog().fetchLatest();
        Table table = catalog.getInputTable(catalog.getTable(tableName));
        if (table.findFeed().flatMap(Feed::topic).isPresent()) {
            throw new FreshetException(
                    ErrorCode.CONFLICT,
                    "'" + table.getOwnerName() + "' reads a Kafka topic; this command applies only to files.");
        }
        if (table.findFeed().isEmpty()) {
            throw new FreshetException(
                    ErrorCode.CONFLICT,
                    "'" + table.name() + "' is a " + table.getKind() + " table; only raw tables have feeds.");
        }
        return table;
    }
}
