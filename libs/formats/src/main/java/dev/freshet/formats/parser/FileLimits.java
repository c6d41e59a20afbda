package dev.freshet.formats.parser;

/** The size limits of feed files. */
public final class FileLimits {
    public static final int MAX_REJECT_TEXT_LENGTH = 10_000;

    /** Applies to a line, and to a CSV record that spans several lines. */
    static final int MAX_LINE_BYTES = 2 << 20;

    static final int MAX_JSON_RECORD_BYTES = 16 << 20;
    static final int MAX_COLUMN_COUNT = 4096;

    private static final long MAX_DECOMPRESSED_BYTES = 64L << 30;
    private static final long RATIO_CHECK_THRESHOLD_BYTES = 256L << 20;
    private static final int MAX_COMPRESSION_RATIO = 500;

    private FileLimits() {}

    public static void checkColumnCount(int count) {
        if (count > MAX_COLUMN_COUNT) {
            throw new BadFileException(
                    "The file has " + count + " columns, and the limit is " + MAX_COLUMN_COUNT + ".");
        }
    }

    static void checkDecompressedSize(long decompressedBytes, long compressedBytes) {
        if (decompressedBytes > MAX_DECOMPRESSED_BYTES) {
            throw new BadFileException("The file decompresses to more than the limit of "
                    + (MAX_DECOMPRESSED_BYTES >> 30) + " GiB. Split it.");
        }
        if (decompressedBytes > RATIO_CHECK_THRESHOLD_BYTES
                && decompressedBytes / MAX_COMPRESSION_RATIO > compressedBytes) {
            throw new BadFileException("The file decompresses to more than " + (RATIO_CHECK_THRESHOLD_BYTES >> 20)
                    + " MiB and " + MAX_COMPRESSION_RATIO
                    + " times its own size, which is the limit. Land it uncompressed or in parts.");
        }
    }
}
