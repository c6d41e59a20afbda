package dev.freshet.ingest.file.load;

import dev.freshet.formats.parser.ResumePoint;
import dev.freshet.landing.ContentHash;
import dev.freshet.model.directory.LogPosition;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Computes the hashes by which a log is recognised after it has grown, or under another name. */
final class LogFingerprints {
    private static final int MAX_FINGERPRINT_BYTES = 1 << 16;

    /** A fingerprint's length has this many significant bits, so it covers at least 15/16 of a short log. */
    private static final int SIGNIFICANT_BITS = 5;

    /** More than the header lines of any supported format. */
    private static final int HEAD_LINE_COUNT = 10;

    private static final int TAIL_BYTES = 1 << 12;

    private LogFingerprints() {}

    /** The position of {@code file} once it is loaded up to {@code end}. */
    static LogPosition computePosition(Path file, ResumePoint end, boolean isResumable) throws IOException {
        byte[] head = readHead(file, end.offset());
        return new LogPosition(
                ContentHash.of(head, roundLength(head.length)).hash(),
                hashHeadLines(head),
                ContentHash.read(file, Math.max(0, end.offset() - TAIL_BYTES), end.offset())
                        .hash(),
                end.lineCount(),
                end.parserState(),
                isResumable);
    }

    /** Whether {@code file} has the first and the last bytes of the {@code loadedBytes} that {@code position} describes. */
    static boolean matchesEnds(Path file, LogPosition position, long loadedBytes) throws IOException {
        return position.equals(computePosition(
                file,
                new ResumePoint(loadedBytes, position.lineCount(), position.parserState()),
                position.resumable()));
    }

    /** The fingerprints of all logs of which the first {@code length} bytes of {@code file} could be a continuation. */
    static List<String> listPrefixFingerprints(Path file, long length) throws IOException {
        byte[] head = readHead(file, length);
        List<String> fingerprints = new ArrayList<>();
        for (int prefix = roundLength(head.length); prefix > 0; prefix = roundLength(prefix - 1)) {
            fingerprints.add(ContentHash.of(head, prefix).hash());
        }
        return fingerprints;
    }

    private static int roundLength(int length) {
        return length & -Math.max(1, Integer.highestOneBit(length) >> (SIGNIFICANT_BITS - 1));
    }

    private static String hashHeadLines(byte[] head) {
        int lineCount = 0;
        for (int i = 0; i < head.length; i++) {
            if (head[i] == '\n' && ++lineCount == HEAD_LINE_COUNT) {
                return ContentHash.of(head, i + 1).hash();
            }
        }
        return head.length == MAX_FINGERPRINT_BYTES
                ? ContentHash.of(head, head.length).hash()
                : "";
    }

    private static byte[] readHead(Path file, long length) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            return in.readNBytes((int) Math.min(length, MAX_FINGERPRINT_BYTES));
        }
    }
}
