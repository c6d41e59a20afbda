package dev.freshet.model.directory;

/**
 * The values of the hidden file column. The high bits are the file number, which identifies a {@link FileRecord}. The low
 * bits count how often the file was overwritten under {@code on_change: append}. Numbers increase in the order of loading,
 * so the statistics of an object tell which files it may hold.
 */
public final class FileIds {
    public static final int GENERATION_BITS = 28;

    private FileIds() {}

    /** The first id with a file number. */
    public static long getFirstId(long fileNumber) {
        return fileNumber << GENERATION_BITS;
    }

    /** The first id of the file number after that of {@code id}. */
    public static long next(long id) {
        return getFirstId(getFileNumber(id) + 1);
    }

    /** The number that all ids of one record share. */
    public static long getFileNumber(long id) {
        return id >> GENERATION_BITS;
    }
}
