package dev.freshet.formats.parser;

import dev.freshet.model.definition.Feed;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads {@code format: csv}: records under a header line, under {@code #Fields} directives, or without a header. */
final class CsvRecordReader implements RecordReader {
    /** Each one makes the reader scan up to {@link FileLimits#MAX_LINE_BYTES} twice. */
    private static final int MAX_UNCLOSED_QUOTE_COUNT = 1000;

    private static final byte[] DIRECTIVE_PREFIX = {'#'};

    private final InputSchema schema;
    private final Feed.CsvOptions options;
    private final DataLineReader dataLines;
    private final LineReader lines;
    private final Set<String> drift = new LinkedHashSet<>();
    private final Optional<FieldsDirective> firstDirective;
    private Optional<FieldsDirective> directive;

    /** Null before the first record, and between a directive and the record that shows its delimiter. */
    private @Nullable Section section;

    private long lineNumber;
    private int unclosedQuoteCount;
    private @Nullable String error;

    /** The records under one header. */
    record Section(CsvParser parser, CsvMapping mapping) {
        static Section of(InputSchema schema, CsvHeader header, List<String> nullTokens) {
            return new Section(new CsvParser(header.dialect()), new CsvMapping(schema, header, nullTokens));
        }
    }

    /** {@code head} has the first lines of the file, wherever {@code dataLines} is. */
    CsvRecordReader(InputSchema schema, DataLineReader dataLines, List<Line> head, String parserState) {
        this.schema = schema;
        this.options = schema.feed().csv();
        this.dataLines = dataLines;
        this.lines = dataLines.getLines();
        this.firstDirective = FieldsDirective.find(head).filter(found -> options.header());
        this.directive =
                FieldsDirective.matches(parserState) ? Optional.of(new FieldsDirective(parserState)) : firstDirective;
        List<Line> content = head.stream()
                .filter(line ->
                        options.comment().filter(line.text()::startsWith).isEmpty())
                .takeWhile(line -> !dataLines.isFooter(line.text()))
                .toList();
        if (firstDirective.isPresent()) {
            List<String> names = firstDirective.get().getNames();
            ColumnMatcher.requirePresent(
                    schema,
                    CsvHeader.ofNames(schema, CsvDialect.of(options, " "), names)
                            .fieldIndexes()
                            .keySet(),
                    names);
        } else if (!content.isEmpty()) {
            CsvHeader header =
                    options.header() ? CsvHeader.find(schema, content) : CsvHeader.detectPositional(schema, content);
            dataLines.skipThrough(header.lastLineNumber());
            drift.addAll(header.drift());
            section = Section.of(schema, header, options.nulls());
        }
    }

    /** Reads the records of a message, whose layout is known. */
    CsvRecordReader(InputSchema schema, DataLineReader dataLines, Section section) {
        this.schema = schema;
        this.options = schema.feed().csv();
        this.dataLines = dataLines;
        this.lines = dataLines.getLines();
        this.firstDirective = Optional.empty();
        this.directive = firstDirective;
        this.section = section;
    }

    @Override
    public boolean next() {
        lines.unmark();
        while (dataLines.next()) {
            if (directive.isPresent() && dataLines.startsWith(DIRECTIVE_PREFIX)) {
                applyDirective(lines.getText());
            } else if (!dataLines.isComment() && readRecord()) {
                return true;
            }
            lines.unmark();
        }
        return false;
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
        Section current = Objects.requireNonNull(section);
        return current.mapping().map(current.parser().getFields());
    }

    @Override
    public String getText() {
        return lines.isMarked() ? lines.getMarkedText() : lines.getText();
    }

    @Override
    public List<String> getDrift() {
        return List.copyOf(drift);
    }

    @Override
    public ResumePoint getResumePoint() {
        return dataLines.getResumePoint(
                directive.equals(firstDirective)
                        ? ""
                        : directive.map(FieldsDirective::text).orElse(""));
    }

    @Override
    public void close() {
        dataLines.close();
    }

    private void applyDirective(String text) {
        if (FieldsDirective.matches(text)) {
            directive = Optional.of(new FieldsDirective(text));
            section = null;
        }
    }

    /** Returns false if the record is blank or held back. */
    private boolean readRecord() {
        lineNumber = lines.getNumber();
        error = lines.getError();
        if (error != null) {
            return true;
        }
        Section current = section == null ? startSection() : section;
        if (lines.isGrowing() && current.parser().isSingleLine(lines)) {
            // A growing file is read only to find its record boundary.
            return true;
        }
        CsvParser.Result result = current.parser().parse(lines);
        if (result == CsvParser.Result.VALID) {
            if (current.parser().isBlank()) {
                return false;
            }
            error = current.mapping().validate(current.parser().getFields());
            if (error == null && isAmbiguous(current)) {
                error = "The quoted field that ends on line " + lines.getNumber()
                        + " is ambiguous: its lines are also complete records. If quotes are plain text, set `csv.quote: \"\"`; if they enclose fields, set `csv.quote: '\"'`.";
            }
        } else if (result == CsvParser.Result.TEXT_AFTER_QUOTE) {
            error =
                    "Text follows a closing quote. Set `csv.escape` if quotes are not escaped by doubling, or `csv.quote: \"\"` if they are plain text.";
        } else if (result == CsvParser.Result.INCOMPLETE && lines.isGrowing() && !isAmbiguous(current)) {
            lines.holdBackFromMark();
            return false;
        } else if (++unclosedQuoteCount > MAX_UNCLOSED_QUOTE_COUNT) {
            throw new BadFileException(
                    "More than " + MAX_UNCLOSED_QUOTE_COUNT + " quotes are never closed; one opens on line "
                            + lineNumber + ". If quotes are plain text, set `csv.quote: \"\"`.");
        } else {
            error = "A quote is never closed. If quotes are plain text, set `csv.quote: \"\"`.";
        }
        if (error != null) {
            CsvParser.rewindToFirstLine(lines);
            if (lines.getTerminatorLength() == 0) {
                throw BadFileException.ofTruncated(lineNumber, error);
            }
        }
        return true;
    }

    /** An explicit {@code csv.quote} settles how a quote is read. */
    private boolean isAmbiguous(Section current) {
        return lines.isMarked()
                && options.quote().isEmpty()
                && current.mapping().consistsOfRecords(lines.getMarkedText());
    }

    private Section startSection() {
        FieldsDirective fields = directive.orElseThrow(() -> new BadFileException(
                "No header or record precedes line " + lineNumber + ". Check `csv.comment` and `csv.skip`."));
        CsvHeader header = CsvHeader.ofNames(schema, fields.getDialect(options, lines.getText()), fields.getNames());
        drift.addAll(header.drift());
        Section started = Section.of(
                schema,
                header,
                Stream.concat(options.nulls().stream(), FieldsDirective.NULL_TOKENS.stream())
                        .distinct()
                        .toList());
        section = started;
        return started;
    }
}
