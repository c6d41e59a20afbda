package dev.freshet.ingest.file.load;

import com.google.common.collect.Comparators;
import dev.freshet.formats.parser.Decompressor;
import dev.freshet.formats.parser.RecordBoundary;
import dev.freshet.formats.parser.ResumePoint;
import dev.freshet.ingest.file.load.FetchedFile.Relation;
import dev.freshet.landing.ContentHash;
import dev.freshet.landing.FeedSource;
import dev.freshet.landing.LandedFile;
import dev.freshet.landing.LandingArea;
import dev.freshet.landing.ProgramRegistry;
import dev.freshet.landing.TempFiles;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.model.directory.LogPosition;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.time.Times;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.apache.commons.io.input.ProxyInputStream;

/** Fetches the files of one batch, and compares them with their records. It owns the copies that it makes. Thread-safe. */
final class FileFetcher implements AutoCloseable {
    /** Of a longer log that has grown, only the first and last loaded bytes are compared, so that a load costs its new lines. */
    private static final long MAX_FULLY_COMPARED_BYTES = 1 << 20;

    /** An unterminated last line is loaded once the file has not changed for this long. */
    private static final Duration NEW_FILE_LINE_TIMEOUT = Duration.ofSeconds(10);

    private static final Duration GROWING_FILE_LINE_TIMEOUT = Duration.ofMinutes(5);

    private final LandingArea landing;
    private final ProgramRegistry programs;
    private final Table table;
    private final Feed feed;
    private final Instant now;
    private final TempFiles tempFiles;

    FileFetcher(FeedSource source, Table table, Instant now) {
        this.landing = source.landing();
        this.programs = source.programs();
        this.tempFiles = new TempFiles(source.scratch());
        this.table = table;
        this.feed = table.findFeed().orElseThrow();
        this.now = now;
    }

    /** Returns empty if the file is no longer the version {@code observed}. A log is taken in its current version instead. */
    Optional<FetchedFile> fetchFile(LandedFile observed, Optional<FileRecord> record) throws IOException {
        boolean mayGrow =
                FileRules.isLineAppendable(feed) && landing.getDirectory().isPresent();
        Optional<LandedFile> file = mayGrow ? landing.findFile(observed.path()) : Optional.of(observed);
        Optional<Path> local = file.flatMap(version -> landing.fetchFile(version, tempFiles.allocate()));
        if (local.isEmpty() || (!mayGrow && !landing.isUnchanged(observed))) {
            return Optional.empty();
        }
        Optional<FileRecord> loaded =
                record.filter(candidate -> !candidate.contentHash().isEmpty());
        if (!FileRules.isLineAppendable(feed) || hasUtf16Mark(local.get())) {
            return Optional.of(compareBytes(file.orElseThrow(), local.get(), loaded));
        }
        return Optional.of(
                Decompressor.isCompressed(local.get())
                        ? compareCompressedLog(file.orElseThrow(), local.get(), loaded)
                        : compareLog(
                                file.orElseThrow(),
                                local.get(),
                                file.orElseThrow().bytes(),
                                loaded,
                                mayGrow));
    }

    /** Compares a file outside the feed with {@code record}. Returns empty if it cannot be read, since it need not be a log. */
    Optional<FetchedFile> fetchRotatedLog(LandedFile file, FileRecord record) throws IOException {
        try {
            Optional<Path> local = landing.fetchFile(file, tempFiles.allocate());
            if (local.isEmpty()) {
                return Optional.empty();
            }
            return Optional.of(
                    Decompressor.isCompressed(local.get())
                            ? compareCompressedLog(file, local.get(), Optional.of(record))
                            : compareLog(file, local.get(), file.bytes(), Optional.of(record), false));
        } catch (FreshetException e) {
            if (e.code() != ErrorCode.BAD_FILE) {
                throw e;
            }
            return Optional.empty();
        }
    }

    /** Compares a log with {@code record}, which was loaded under another path and whose content it begins with. */
    FetchedFile continueLog(FetchedFile fetched, FileRecord record) throws IOException {
        Optional<ResumePoint> resumePoint =
                fetched.log().isPresent() ? findResumePoint(fetched.local(), record) : Optional.empty();
        return new FetchedFile(
                fetched.file(),
                fetched.local(),
                fetched.content(),
                fetched.content().bytes() == record.bytes() ? Relation.SAME : Relation.GROWN,
                fetched.log(),
                resumePoint,
                fetched.hasHeldBackLine());
    }

    /** Runs the table's extractor on {@code fetched}, if it has one, and returns the file to parse. */
    Path extractContent(FetchedFile fetched) {
        return programs.runExtractor(table, fetched.getPath(), fetched.local(), tempFiles.allocate());
    }

    /** Whether the bytes that were hashed are still those of the local file, so that the parser has read the same. */
    boolean isIntact(FetchedFile fetched) {
        if (landing.isUnchanged(fetched.file())) {
            return true;
        }
        try {
            return fetched.log().isPresent() && startsWith(fetched.local(), fetched.content(), fetched.log(), true);
        } catch (IOException e) {
            return false;
        }
    }

    @Override
    public void close() {
        tempFiles.close();
    }

    private static FetchedFile compareBytes(LandedFile file, Path local, Optional<FileRecord> record)
            throws IOException {
        ContentHash prefix = ContentHash.read(
                local, 0, Math.min(file.bytes(), record.map(FileRecord::bytes).orElse(0L)));
        ContentHash content = prefix.concat(ContentHash.read(local, prefix.bytes(), file.bytes()));
        boolean hasPrefix = record.map(ContentHash::of).equals(Optional.of(prefix));
        return new FetchedFile(
                file,
                local,
                content,
                getRelation(hasPrefix, prefix, content),
                Optional.empty(),
                Optional.empty(),
                false);
    }

    private FetchedFile compareCompressedLog(LandedFile file, Path local, Optional<FileRecord> record)
            throws IOException {
        Path plain = tempFiles.allocate();
        try (InputStream in = openDecompressed(local)) {
            Files.copy(in, plain);
        }
        // The parser dates times that have no year by the modification time.
        Files.setLastModifiedTime(plain, Files.getLastModifiedTime(local));
        if (record.isEmpty() || record.get().log().isPresent()) {
            return compareLog(file, plain, Files.size(plain), record, false);
        }
        // Format 1 recorded the hash of the compressed bytes.
        FetchedFile log = compareLog(file, plain, Files.size(plain), Optional.empty(), false);
        return new FetchedFile(
                file,
                plain,
                log.content(),
                compareBytes(file, local, record).relation(),
                log.log(),
                Optional.empty(),
                false);
    }

    /** A read error is the file's, unlike an error in writing the copy. */
    private static InputStream openDecompressed(Path local) {
        try {
            return new ProxyInputStream(Decompressor.open(local)) {
                @Override
                protected void handleIOException(IOException cause) {
                    throw createDamagedFileError(cause);
                }
            };
        } catch (IOException e) {
            throw createDamagedFileError(e);
        }
    }

    private static FreshetException createDamagedFileError(IOException cause) {
        return new FreshetException(
                ErrorCode.BAD_FILE, "The compressed file is truncated or damaged: " + cause + ".", cause);
    }

    private FetchedFile compareLog(LandedFile file, Path local, long size, Optional<FileRecord> record, boolean mayGrow)
            throws IOException {
        boolean hasPrefix = record.isPresent()
                && record.get().bytes() <= size
                && startsWith(
                        local,
                        ContentHash.of(record.get()),
                        record.get().log(),
                        record.get().bytes() < size);
        ContentHash prefix = hasPrefix ? ContentHash.of(record.orElseThrow()) : ContentHash.EMPTY;
        Optional<ResumePoint> resumePoint = hasPrefix ? findResumePoint(local, record.orElseThrow()) : Optional.empty();
        ResumePoint boundary = RecordBoundary.findEnd(feed, local, resumePoint.orElse(ResumePoint.START), size, false);
        boolean holdsBack = mayGrow
                && boundary.offset() < size
                && now.isBefore(Times.min(file.changedAt(), now).plus(getLineTimeout(record, hasPrefix, boundary)));
        ResumePoint end = holdsBack || boundary.offset() == size
                ? boundary
                : RecordBoundary.findEnd(feed, local, boundary, size, true);
        if (end.offset() < prefix.bytes()) {
            // The unterminated line that was loaded earlier has grown, and is still unterminated.
            return new FetchedFile(
                    file, local, prefix, Relation.SAME, record.flatMap(FileRecord::log), Optional.empty(), holdsBack);
        }
        ContentHash content = prefix.concat(ContentHash.read(local, prefix.bytes(), end.offset()));
        LogPosition position = LogFingerprints.computePosition(local, end, end.offset() == boundary.offset());
        return new FetchedFile(
                file,
                local,
                content,
                getRelation(hasPrefix, prefix, content),
                Optional.of(position),
                resumePoint,
                holdsBack);
    }

    /**
     * Only {@code settle} applies to a path whose previous content never grew, since it receives complete files, and to a new
     * file with no row before {@code boundary}, which may be overwritten with another single row at any time.
     */
    private Duration getLineTimeout(Optional<FileRecord> record, boolean hasPrefix, ResumePoint boundary) {
        if (record.isEmpty() || record.get().rows() == 0) {
            int headerLineCount =
                    (feed.format() == Feed.FileFormat.CSV && feed.csv().header())
                            ? feed.csv().skip().orElse(0) + 1
                            : 0;
            return boundary.lineCount() <= headerLineCount
                    ? feed.settle()
                    : Comparators.max(feed.settle(), NEW_FILE_LINE_TIMEOUT);
        }
        if (record.get().grownAt().isPresent()) {
            return Comparators.max(feed.settle(), GROWING_FILE_LINE_TIMEOUT);
        }
        return hasPrefix ? Comparators.max(feed.settle(), NEW_FILE_LINE_TIMEOUT) : feed.settle();
    }

    private Optional<ResumePoint> findResumePoint(Path local, FileRecord record) throws IOException {
        if (record.log().isPresent()) {
            return record.log()
                    .filter(LogPosition::resumable)
                    .map(position -> new ResumePoint(record.bytes(), position.lineCount(), position.parserState()));
        }
        return Optional.of(RecordBoundary.findEnd(feed, local, ResumePoint.START, record.bytes(), false))
                .filter(end -> end.offset() == record.bytes());
    }

    private static boolean startsWith(Path local, ContentHash prefix, Optional<LogPosition> position, boolean hasGrown)
            throws IOException {
        return (hasGrown && position.isPresent() && prefix.bytes() > MAX_FULLY_COMPARED_BYTES)
                ? LogFingerprints.matchesEnds(local, position.get(), prefix.bytes())
                : ContentHash.read(local, 0, prefix.bytes()).equals(prefix);
    }

    private static Relation getRelation(boolean hasPrefix, ContentHash prefix, ContentHash content) {
        if (!hasPrefix) {
            return Relation.DIFFERENT;
        }
        return content.bytes() == prefix.bytes() ? Relation.SAME : Relation.GROWN;
    }

    private static boolean hasUtf16Mark(Path local) throws IOException {
        try (InputStream in = Files.newInputStream(local)) {
            int mark = in.read() << Byte.SIZE | in.read();
            return mark == 0xFFFE || mark == 0xFEFF;
        }
    }
}
