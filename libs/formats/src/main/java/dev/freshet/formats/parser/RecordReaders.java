package dev.freshet.formats.parser;

import dev.freshet.model.definition.Feed;
import java.util.List;

/** Opens the {@link RecordReader} of a feed's format. */
public final class RecordReaders {
    private static final int HEAD_LINE_COUNT = 64;

    private RecordReaders() {}

    /** Reads the records from {@code start} to {@code endOffset}. A header is taken from the start of the file. */
    public static RecordReader open(InputSchema schema, TextFile file, ResumePoint start, long endOffset) {
        return open(schema, file, start, endOffset, false);
    }

    static RecordReader open(InputSchema schema, TextFile file, ResumePoint start, long endOffset, boolean growing) {
        ResumePoint point =
                start.lineCount() == ResumePoint.UNKNOWN_LINE_COUNT ? scanPrefix(schema, file, start.offset()) : start;
        TextBuffer buffer = file.open(point.offset(), endOffset);
        try {
            Feed feed = schema.feed();
            if (feed.format() == Feed.FileFormat.JSON) {
                return new JsonRecordReader(schema, buffer, point.lineCount(), growing);
            }
            LineReader lines = new LineReader(buffer, point.lineCount(), growing);
            if (feed.format() == Feed.FileFormat.LINES) {
                return new LineRecordReader(new DataLineReader(feed.csv(), buffer, lines, point.parserState()));
            }
            List<Line> head = point.offset() == 0 ? peekHead(feed, lines) : readHead(feed, file, endOffset, growing);
            if (point.offset() == 0 && lines.hasConsumed(head)) {
                // The first line is too long, and must be read again to be rejected.
                head = readHead(feed, file, endOffset, growing);
                buffer.close();
                buffer = file.open(0, endOffset);
                lines = new LineReader(buffer, 0, growing);
            }
            if (head.isEmpty() && feed.csv().header() && !growing) {
                throw new BadFileException(
                        "The file has no header: it is empty, as after a failed export, or its only lines exceed the length limit.");
            }
            return new CsvRecordReader(
                    schema,
                    new DataLineReader(feed.csv(), buffer, lines, point.parserState()),
                    head,
                    point.parserState());
        } catch (RuntimeException e) {
            buffer.close();
            throw e;
        }
    }

    private static List<Line> readHead(Feed feed, TextFile file, long endOffset, boolean growing) {
        try (TextBuffer buffer = file.open(0, endOffset)) {
            LineReader lines = new LineReader(buffer, 0, growing);
            List<Line> head = peekHead(feed, lines);
            while (lines.hasConsumed(head)) {
                head = peekHead(feed, lines);
            }
            return head;
        }
    }

    /** Skips {@code csv.skip} lines and any leading comments but a {@code #Fields} directive, and returns the lines that follow. */
    private static List<Line> peekHead(Feed feed, LineReader lines) {
        int skipCount = feed.csv().skip().orElse(0);
        while (lines.getNumber() < skipCount) {
            if (!lines.next()) {
                return List.of();
            }
        }
        while (true) {
            List<Line> head = lines.peekLines(HEAD_LINE_COUNT);
            long commentCount = head.stream()
                    .map(Line::text)
                    .takeWhile(text ->
                            feed.csv().comment().filter(text::startsWith).isPresent() && !FieldsDirective.matches(text))
                    .count();
            if (commentCount == 0 || lines.hasConsumed(head)) {
                return head;
            }
            for (int i = 0; i < commentCount; i++) {
                lines.next();
            }
        }
    }

    private static ResumePoint scanPrefix(InputSchema schema, TextFile file, long offset) {
        try (RecordReader reader = open(schema, file, ResumePoint.START, offset, false)) {
            return RecordBoundary.skipRecords(reader);
        }
    }
}
