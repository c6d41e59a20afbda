package dev.freshet.formats;

import dev.freshet.formats.conversion.FieldQuery;
import dev.freshet.formats.conversion.LongRanges;
import dev.freshet.formats.staging.RejectWriter;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What has been learned about one file of a batch. Its slices may be staged concurrently. */
final class BatchFile {
    /** With fewer malformed rows than this, a file loads if it has one other row. */
    private static final int MIN_MALFORMED_ROWS_TO_FAIL = 10;

    private final int index;
    private final FeedFile file;
    private final Set<String> drift = new LinkedHashSet<>();

    /** The parts of the file that were staged separately, by the index of their first record. */
    private final NavigableMap<Long, FeedFile> slices = new TreeMap<>();

    private long recordCount;
    private long rejectCount;
    private long malformedCount;
    private long firstMalformedLine = Long.MAX_VALUE;
    private String firstReason = "";
    private @Nullable String error;

    BatchFile(int index, FeedFile file) {
        this.index = index;
        this.file = file;
    }

    /** Returns the SQL condition that a record belongs to one of {@code files}, which are in batch order. */
    static String buildCondition(List<BatchFile> files) {
        LongRanges indexes = new LongRanges();
        files.forEach(file -> indexes.add(file.index));
        return indexes.buildCondition(FieldQuery.FILE_INDEX);
    }

    static List<BatchFile> excludeFailed(List<BatchFile> files) {
        return files.stream().filter(file -> file.error == null).toList();
    }

    int getIndex() {
        return index;
    }

    FeedFile getFile() {
        return file;
    }

    long getRecordCount() {
        return recordCount;
    }

    synchronized void addRecordCount(long count) {
        recordCount += count;
    }

    /** Returns the index for the slice's first record. It is its offset, which no count of the records before it exceeds. */
    synchronized long addSlice(FeedFile slice) {
        slices.put(slice.start().offset(), slice);
        return slice.start().offset();
    }

    Map.Entry<Long, FeedFile> findSlice(long recordIndex) {
        return Objects.requireNonNull(slices.floorEntry(recordIndex));
    }

    void setRecordCount(long count) {
        recordCount = count;
    }

    boolean hasRejects() {
        return rejectCount > 0;
    }

    synchronized void addDrift(List<String> notes) {
        drift.addAll(notes);
    }

    /** Counts a reject and writes it. One that is not {@code malformed} is outside the time limits. */
    synchronized void reject(RejectWriter writer, long line, String reason, String text, boolean malformed) {
        writer.append(index, file.messages().isPresent() ? line : file.id(), line, reason, text);
        rejectCount++;
        malformedCount += malformed ? 1 : 0;
        if (malformed && line < firstMalformedLine) {
            firstMalformedLine = line;
            firstReason = reason;
        }
    }

    /** Keeps the first error. */
    synchronized void fail(String message) {
        error = error == null ? message : error;
    }

    /** New lines of a growing file and messages never fail together, as that would block all that follow. */
    void failIfMostlyMalformed() {
        boolean isWholeFile = file.start().offset() == 0 && file.messages().isEmpty();
        boolean isMostlyMalformed = malformedCount == recordCount
                || (malformedCount >= MIN_MALFORMED_ROWS_TO_FAIL && 2 * malformedCount > recordCount);
        if (isWholeFile && malformedCount > 0 && isMostlyMalformed) {
            fail(malformedCount + " of " + recordCount + " rows are invalid. The first is on line " + firstMalformedLine
                    + ": " + firstReason);
        }
    }

    FileOutcome getOutcome(RowCounts.OfFile counts) {
        return error != null
                ? new FileOutcome.Failed(error)
                : new FileOutcome.Read(counts.rows(), rejectCount, counts.late(), counts.range(), List.copyOf(drift));
    }
}
