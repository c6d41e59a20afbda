package dev.freshet.formats.parser;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Reads {@code format: json}: a sequence of documents with any white space between them. A document is a record, an
 * array of records, or an object with that array at the path {@code records}. A syntax error rejects a document that is
 * one record, and fails the file inside an array, where the next record cannot be found reliably.
 */
final class JsonRecordReader implements RecordReader {
    private static final int MAX_ERROR_LENGTH = 200;

    /** RFC 7464 puts this character before each document. */
    private static final int RECORD_SEPARATOR = 0x1e;

    private final JsonFieldExtractor extractor;
    private final Optional<KeyPath> recordsPath;
    private final TextBuffer buffer;
    private final boolean growing;
    private @Nullable JsonCursor cursor;

    /** The start of the current document; between documents, the end of the previous one. */
    private long documentOffset;

    private long documentLineNumber;
    private int indentation;
    private boolean inArray;
    private boolean hasArrayRecord;
    private @Nullable ResumePoint heldBackPoint;

    /** The point before the current document, kept only for a growing file once the buffer may move past it. */
    private ResumePoint arrayStart = ResumePoint.START;

    private long recordOffset;
    private long lineNumber;
    private @Nullable String error;
    private @Nullable String malformedText;

    JsonRecordReader(InputSchema schema, TextBuffer buffer, long precedingLineCount, boolean growing) {
        this(
                new JsonFieldExtractor(schema),
                schema.feed().records().map(KeyPath::parse),
                buffer,
                precedingLineCount,
                growing);
    }

    JsonRecordReader(
            JsonFieldExtractor extractor,
            Optional<KeyPath> recordsPath,
            TextBuffer buffer,
            long precedingLineCount,
            boolean growing) {
        this.extractor = extractor;
        this.recordsPath = recordsPath;
        this.buffer = buffer;
        this.growing = growing;
        this.documentOffset = buffer.getRetainedOffset();
        this.documentLineNumber = precedingLineCount + 1;
    }

    @Override
    public boolean next() {
        error = null;
        malformedText = null;
        try {
            while (heldBackPoint == null && (inArray || findDocument())) {
                if (inArray ? readArrayElement(Objects.requireNonNull(cursor)) : readDocument()) {
                    return true;
                }
            }
            return false;
        } catch (JsonProcessingException e) {
            return recover(StringUtils.abbreviate(
                    e.getOriginalMessage().replaceFirst("(?s)( \\((for|start marker) |: enable |\n).*", ""),
                    MAX_ERROR_LENGTH));
        } catch (IOException e) {
            throw BadFileException.from(e);
        }
    }

    @Override
    public long getLineNumber() {
        return lineNumber;
    }

    @Override
    public @Nullable String getError() {
        return error;
    }

    @Override
    public FieldBuffer getFields() {
        return extractor.getFields();
    }

    @Override
    public String getText() {
        return malformedText != null
                ? malformedText
                : buffer.getExcerpt(recordOffset, Objects.requireNonNull(cursor).getOffset());
    }

    @Override
    public List<String> getDrift() {
        return extractor.describeDrift();
    }

    @Override
    public ResumePoint getResumePoint() {
        return heldBackPoint != null
                ? heldBackPoint
                : new ResumePoint(buffer.toSourceOffset(documentOffset), documentLineNumber - 1, "");
    }

    @Override
    public void close() {
        closeCursor();
        buffer.close();
    }

    /** Moves to the first byte of the next document, without the parser, which fails on the NULs that truncation leaves. */
    private boolean findDocument() {
        hasArrayRecord = false;
        for (; ; documentOffset++) {
            if (cursor != null && documentOffset > cursor.getReadOffset()) {
                closeCursor();
            }
            buffer.retainFrom(documentOffset);
            int value = buffer.getByte(documentOffset);
            if (value == '\n' || (value == '\r' && buffer.getByte(documentOffset + 1) != '\n')) {
                documentLineNumber++;
                indentation = 0;
            } else if (value == ' ' || value == '\t' || value == '\r') {
                indentation++;
            } else if (value == 0 || value == RECORD_SEPARATOR) {
                closeCursor();
            } else {
                return value >= 0;
            }
        }
    }

    /** Returns false if the document is an array, or holds one, whose elements are the records. */
    private boolean readDocument() throws IOException {
        recordOffset = documentOffset;
        lineNumber = documentLineNumber;
        JsonCursor current = cursor == null ? new JsonCursor(buffer, documentOffset, documentLineNumber) : cursor;
        cursor = current;
        int first = buffer.getByte(documentOffset);
        if (first != '{' && first != '[') {
            throw new JsonParseException("Expected an object");
        }
        JsonToken token = current.getParser().nextToken();
        if (recordsPath.isPresent()) {
            token = recordsPath.get().seek(current.getParser());
        }
        if (token == JsonToken.START_ARRAY) {
            inArray = true;
            arrayStart = growing ? getResumePoint() : arrayStart;
            return false;
        }
        if (token == JsonToken.START_OBJECT) {
            readObject(current);
        } else if (token != JsonToken.VALUE_NULL) {
            error = "The document has no array at `records` (" + recordsPath.orElseThrow() + ").";
        }
        finishDocument(current);
        return token != JsonToken.VALUE_NULL;
    }

    private boolean readArrayElement(JsonCursor current) throws IOException {
        JsonParser parser = current.getParser();
        JsonToken token = parser.nextToken();
        if (token == JsonToken.END_ARRAY) {
            finishDocument(current);
            inArray = false;
            return false;
        }
        if (token != JsonToken.START_OBJECT && !hasArrayRecord && recordsPath.isEmpty()) {
            // A line of plain text may start with a bracket.
            throw new JsonParseException("Expected an object or an array of objects");
        }
        hasArrayRecord = true;
        recordOffset = current.getTokenOffset();
        lineNumber = current.getTokenLineNumber();
        buffer.retainFrom(recordOffset);
        if (token == JsonToken.START_OBJECT) {
            readObject(current);
        } else {
            parser.skipChildren().finishToken();
            error = "The array element is not an object.";
        }
        return true;
    }

    /** A growing file is read only to find its record boundary. */
    private void readObject(JsonCursor current) throws IOException {
        if (growing) {
            current.getParser().skipChildren();
        } else {
            extractor.extract(current);
        }
    }

    private void finishDocument(JsonCursor current) throws IOException {
        while (!current.getParser().getParsingContext().inRoot()) {
            current.getParser().nextToken();
        }
        documentOffset = current.getOffset();
        documentLineNumber = current.getLineNumber();
    }

    /** Turns the current document into a malformed record, and moves past it. Returns false if it is held back instead. */
    private boolean recover(String cause) {
        JsonCursor failed = Objects.requireNonNull(cursor);
        long errorOffset = failed.getOffset();
        long errorLineNumber = failed.getLineNumber();
        closeCursor();
        inArray = false;
        error = "Invalid JSON: " + cause + ".";
        if (growing && failed.hasReachedEnd()) {
            heldBackPoint = hasArrayRecord ? arrayStart : getResumePoint();
            return false;
        }
        if (hasArrayRecord) {
            throw failed.hasReachedEnd()
                    ? BadFileException.ofTruncated(errorLineNumber, error)
                    : new BadFileException(
                            "Invalid JSON on line " + errorLineNumber + ", inside an array of records: " + cause + ".");
        }
        if (errorLineNumber == documentLineNumber && !failed.hasReachedEnd() && skipToConcatenatedObject(errorOffset)) {
            return true;
        }
        boolean isObject = buffer.getByte(documentOffset) == '{';
        LineReader lines = new LineReader(buffer, documentLineNumber - 1, growing);
        if (!lines.next()) {
            heldBackPoint = lines.getResumePoint("");
            return false;
        }
        String text = lines.getText();
        boolean isPrettyPrinted = text.strip().length() == 1
                || (errorLineNumber > documentLineNumber && text.stripTrailing().endsWith("{"));
        if ((isObject && lines.getTerminatorLength() == 0) || (isPrettyPrinted && failed.hasReachedEnd())) {
            throw BadFileException.ofTruncated(errorLineNumber, error);
        }
        while (isPrettyPrinted && isContinuationLine(lines.getNextOffset()) && lines.next()) {
            text = text.length() > FileLimits.MAX_REJECT_TEXT_LENGTH ? text : text + "\n" + lines.getText();
        }
        malformedText = text;
        documentOffset = lines.getNextOffset();
        documentLineNumber = lines.getNumber() + 1;
        indentation = 0;
        return true;
    }

    /** Where objects follow each other on one line, the next starts between a closing and an opening brace. */
    private boolean skipToConcatenatedObject(long errorOffset) {
        for (long offset = Math.max(documentOffset, errorOffset - 2);
                offset - documentOffset < FileLimits.MAX_JSON_RECORD_BYTES;
                offset++) {
            int value = buffer.getByte(offset);
            if (value < 0 || value == '\n' || value == '\r') {
                break;
            }
            if (value == '}' && buffer.getByte(offset + 1) == '{') {
                malformedText = buffer.getExcerpt(documentOffset, offset + 1);
                documentOffset = offset + 1;
                return true;
            }
        }
        return false;
    }

    /** Whether a line belongs to the pretty-printed document above it, so that a nested object is not taken for a record. */
    private boolean isContinuationLine(long lineOffset) {
        for (int column = 0; column <= indentation; column++) {
            int value = buffer.getByte(lineOffset + column);
            if (value != ' ' && value != '\t') {
                return value == '}' || value == ']' || value == '"';
            }
        }
        return true;
    }

    private void closeCursor() {
        if (cursor != null) {
            cursor.close();
            cursor = null;
        }
    }
}
