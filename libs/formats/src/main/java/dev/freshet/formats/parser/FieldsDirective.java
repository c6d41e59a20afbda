package dev.freshet.formats.parser;

import dev.freshet.model.definition.Feed;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** The {@code #Fields} line that names the fields in W3C extended logs (IIS, CloudFront, Exchange) and in Zeek logs. */
public record FieldsDirective(String text) {
    /** What these formats write for no value. */
    public static final List<String> NULL_TOKENS = List.of("-", "(empty)");

    private static final Pattern PREFIX = Pattern.compile("#[Ff]ields(:\\s*|\t)");

    static boolean matches(String line) {
        return PREFIX.matcher(line).lookingAt();
    }

    /** Returns the first directive among the {@code #} lines with which a file begins. */
    public static Optional<FieldsDirective> find(List<Line> head) {
        return head.stream()
                .map(Line::text)
                .takeWhile(text -> text.startsWith("#") || text.isBlank())
                .filter(FieldsDirective::matches)
                .findFirst()
                .map(FieldsDirective::new);
    }

    public List<String> getNames() {
        String separator = getSeparator();
        return List.of(PREFIX.matcher(text).replaceFirst("").strip().split(separator.equals(" ") ? " +" : separator));
    }

    /** CloudFront separates the names by spaces and the values by tabs. Neither it nor Zeek quotes a value. */
    CsvDialect getDialect(Feed.CsvOptions options, String firstRecord) {
        boolean hasTabs =
                firstRecord.chars().filter(character -> character == '\t').count() * 2
                        >= getNames().size();
        CsvDialect dialect = CsvDialect.of(options, options.delimiter().orElse(hasTabs ? "\t" : getSeparator()));
        return dialect.delimiter().equals("\t") && options.quote().isEmpty()
                ? new CsvDialect("\t", "", dialect.escape())
                : dialect;
    }

    private String getSeparator() {
        return text.indexOf('\t') >= 0 ? "\t" : text.indexOf(',') >= 0 ? "," : " ";
    }
}
