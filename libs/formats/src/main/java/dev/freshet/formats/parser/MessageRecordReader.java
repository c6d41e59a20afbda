package dev.freshet.formats.parser;

import dev.freshet.model.definition.Feed;
import java.nio.charset.StandardCharsets;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the records of a list of messages. An error that would fail a file rejects only its message. */
public final class MessageRecordReader implements RecordReader {
    private final InputSchema schema;
    private final Iterator<Message> messages;
    private final Function<byte[], RecordReader> readerFactory;
    private @Nullable Message message;
    private @Nullable RecordReader reader;
    private @Nullable String messageError;

    public MessageRecordReader(InputSchema schema, List<Message> messages) {
        this.schema = schema;
        this.messages = messages.iterator();
        this.readerFactory = createReaderFactory(schema);
    }

    /** Returns the message of the current record. */
    public Message getMessage() {
        return Objects.requireNonNull(message);
    }

    @Override
    public boolean next() {
        while (true) {
            try {
                messageError = null;
                if (reader != null && reader.next()) {
                    return true;
                }
            } catch (BadFileException e) {
                messageError = e.getRecordError();
            }
            close();
            if (messageError != null) {
                return true;
            }
            if (!messages.hasNext()) {
                return false;
            }
            message = messages.next();
            messageError = message.error().orElse(null);
            if (messageError != null) {
                return true;
            }
            reader = readerFactory.apply(toUtf8(message.value()));
        }
    }

    @Override
    public long getLineNumber() {
        return getMessage().position();
    }

    @Override
    public @Nullable String getError() {
        return reader == null ? messageError : reader.getError();
    }

    @Override
    public FieldBuffer getFields() {
        return Objects.requireNonNull(reader).getFields();
    }

    @Override
    public String getText() {
        return reader == null ? new String(toUtf8(getMessage().value()), StandardCharsets.UTF_8) : reader.getText();
    }

    @Override
    public List<String> getDrift() {
        return List.of();
    }

    @Override
    public ResumePoint getResumePoint() {
        return ResumePoint.START;
    }

    @Override
    public void close() {
        if (reader != null) {
            reader.close();
            reader = null;
        }
    }

    private byte[] toUtf8(byte[] value) {
        Optional<String> encoding = schema.feed().csv().encoding();
        return encoding.isEmpty()
                ? value
                : new String(value, TextFile.toCharset(encoding)).getBytes(StandardCharsets.UTF_8);
    }

    private static Function<byte[], RecordReader> createReaderFactory(InputSchema schema) {
        Feed.CsvOptions options = schema.feed().csv();
        if (schema.feed().format() == Feed.FileFormat.LINES) {
            return value -> new LineRecordReader(openLines(options, value));
        }
        if (schema.feed().format() == Feed.FileFormat.CSV) {
            CsvDialect dialect = CsvDialect.of(
                    options, CsvHeader.getCandidateDelimiters(options).get(0));
            CsvRecordReader.Section section = CsvRecordReader.Section.of(
                    schema,
                    CsvHeader.ofPositions(schema, dialect, schema.getColumns().size()),
                    options.nulls());
            return value -> new CsvRecordReader(schema, openLines(options, value), section);
        }
        JsonFieldExtractor extractor = new JsonFieldExtractor(schema);
        Optional<KeyPath> recordsPath = schema.feed().records().map(KeyPath::parse);
        return value -> new JsonRecordReader(extractor, recordsPath, new TextBuffer(value), 0, false);
    }

    private static DataLineReader openLines(Feed.CsvOptions options, byte[] value) {
        TextBuffer buffer = new TextBuffer(value);
        return new DataLineReader(options, buffer, new LineReader(buffer, 0, false), "");
    }
}
