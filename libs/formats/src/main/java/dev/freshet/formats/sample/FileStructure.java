package dev.freshet.formats.sample;

import dev.freshet.engine.SqlSession;
import dev.freshet.formats.ParquetSchema;
import dev.freshet.formats.parser.BadFileException;
import dev.freshet.formats.parser.FieldsDirective;
import dev.freshet.formats.parser.FileLimits;
import dev.freshet.formats.parser.JsonSample;
import dev.freshet.formats.parser.Line;
import dev.freshet.formats.parser.TextFile;
import dev.freshet.model.definition.Feed;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * What the start of a sample file shows, where there is no definition to read it by.
 *
 * @param fields by the name or path from which a column would be read, the engine's type: VARCHAR unless the file or its producer declares another
 * @param csvOptions the keys of {@code csv} that the file needs, with their values
 */
public record FileStructure(
        Feed.FileFormat format,
        Map<String, String> fields,
        Optional<String> pattern,
        Optional<String> records,
        Map<String, Object> csvOptions) {
    static final String TEXT = "VARCHAR";

    private static final int HEAD_LINE_COUNT = 64;

    /** Returns empty if the file has no record. Throws if it cannot be read. */
    public static Optional<FileStructure> detect(SqlSession session, Path file, Optional<String> encoding) {
        if (isParquet(file)) {
            Map<String, String> fields = new LinkedHashMap<>();
            ParquetSchema.read(session, List.of(file))
                    .values()
                    .forEach(root -> root.children().forEach(column -> fields.put(column.name(), column.type())));
            return Optional.of(
                    new FileStructure(Feed.FileFormat.PARQUET, fields, Optional.empty(), Optional.empty(), Map.of()));
        }
        TextFile text = new TextFile(file, file.toString(), encoding);
        List<Line> head = text.readHead(HEAD_LINE_COUNT);
        if (head.isEmpty()) {
            return Optional.empty();
        }
        if (JsonStructureDetector.isJson(head)) {
            return JsonStructureDetector.detect(JsonSample.read(text));
        }
        head.stream()
                .flatMap(line -> line.error().map(error -> "Line " + line.number() + ": " + error).stream())
                .findFirst()
                .filter(error -> head.get(0).error().isPresent()
                        || 4
                                        * head.stream()
                                                .filter(line -> line.error().isPresent())
                                                .count()
                                > head.size())
                .ifPresent(error -> {
                    throw new BadFileException(error);
                });
        boolean hasCsvName = file.toString().toLowerCase(Locale.ROOT).matches(".*\\.[ctp]sv(\\.\\w+)?");
        return Optional.of(FieldsDirective.find(head)
                .map(directive -> ofCsv(directive.getNames(), Map.of()))
                .or(() -> hasCsvName ? Optional.empty() : LogStructureDetector.detect(head))
                .or(() -> CsvStructureDetector.detect(head, hasCsvName))
                .orElseGet(LogStructureDetector::getUnstructured));
    }

    /** Whether no field was recognised, so that each line would be one text. */
    public boolean isUnstructured() {
        return equals(LogStructureDetector.getUnstructured());
    }

    /** Whether the field names are made up, because the file has no header. */
    public boolean hasGeneratedNames() {
        return csvOptions.containsKey("header") && fields.containsKey("column1");
    }

    static FileStructure ofCsv(List<String> names, Map<String, Object> options) {
        FileLimits.checkColumnCount(names.size());
        Map<String, String> fields = new LinkedHashMap<>();
        names.stream().filter(name -> !name.isBlank()).forEach(name -> fields.put(name.strip(), TEXT));
        return new FileStructure(Feed.FileFormat.CSV, fields, Optional.empty(), Optional.empty(), options);
    }

    private static boolean isParquet(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            return Arrays.equals(in.readNBytes(4), "PAR1".getBytes(StandardCharsets.US_ASCII));
        } catch (IOException e) {
            throw BadFileException.from(e);
        }
    }
}
