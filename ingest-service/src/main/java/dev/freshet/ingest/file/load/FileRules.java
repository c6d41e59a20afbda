package dev.freshet.ingest.file.load;

import dev.freshet.landing.LandedFile;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.FileRecord;
import java.util.Locale;

/** What a feed's definition means for its files. */
public final class FileRules {
    private FileRules() {}

    /** Whether {@code file} has to be read, or at least compared with the content of {@code record}. */
    public static boolean isDue(Table table, Directory directory, FileRecord record, LandedFile file) {
        boolean isExpired = record.state() == FileRecord.State.LOADED
                && record.range()
                        .filter(range -> !range.end().isAfter(directory.marks().floor()))
                        .isPresent();
        return !record.signature().equals(file.signature())
                || (record.revision() < table.revision() && record.state() != FileRecord.State.RETRACTED && !isExpired);
    }

    /** Whether deleting the file retracts {@code record}. A view has no rows apart from those in its files. */
    public static boolean followsDeletion(Feed feed, FileRecord record) {
        return record.state() != FileRecord.State.RETRACTED
                && !record.isSuperseded()
                && (record.view() || feed.onDelete() == Feed.OnDelete.RETRACT);
    }

    /** Whether the disappearance of a whole directory is reported as a fault, instead of retracting its files. */
    public static boolean protectsMissingDirectories(Feed feed) {
        return feed.onDelete() == Feed.OnDelete.RETRACT && feed.load();
    }

    /** Whether batches may load concurrently and in any order. The files of a log depend on each other, and a key's newest row on the order. */
    public static boolean hasIndependentFiles(Feed feed) {
        return !isAppendMode(feed) && feed.primaryKey().isEmpty();
    }

    /** Whether overwriting a file keeps its earlier rows. */
    static boolean isAppendMode(Feed feed) {
        return feed.onChange() == Feed.OnChange.APPEND && feed.load();
    }

    /** Whether lines that are appended to a file can be loaded alone, and while more are being written. */
    public static boolean isLineAppendable(Feed feed) {
        return isAppendMode(feed)
                && feed.format() != Feed.FileFormat.PARQUET
                && feed.extract().isEmpty()
                && feed.csv()
                        .encoding()
                        .filter(name -> name.toLowerCase(Locale.ROOT).startsWith("utf-16"))
                        .isEmpty();
    }

    /** Whether the change of a record from {@code earlier} to {@code record} makes its duplicates candidates to take over. */
    static boolean releasesDuplicates(Feed feed, FileRecord earlier, FileRecord record) {
        return (record.state() != FileRecord.State.LOADED && record.rows() == 0)
                || (record.isSuperseded() && !earlier.isSuperseded())
                || (!isAppendMode(feed) && !record.contentHash().equals(earlier.contentHash()));
    }
}
