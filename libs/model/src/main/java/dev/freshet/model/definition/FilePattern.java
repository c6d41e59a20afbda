package dev.freshet.model.definition;

import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The {@code files} pattern of a raw table. Paths are relative to the landing root, with {@code /} between segments.
 *
 * <p>{@code *} and {@code ?} match within a segment and {@code **} across segments. A {@code {name}} is a reluctant
 * capture within one segment, and must match the same text wherever it is repeated.
 */
public final class FilePattern {
    /** The column that combines the time captures. */
    public static final String FILE_TIME = "file_time";

    private static final List<String> TIME_PARTS = List.of("year", "month", "day", "hour", "minute", "second");
    private static final Pattern TOKEN = Pattern.compile("\\*\\*+/|\\*\\*+|[*?]|\\{[A-Za-z_]\\w*}|[^*?{}]+|[{}]");
    private static final Pattern PERCENT_ESCAPES = Pattern.compile("(%\\p{XDigit}{2})+");
    private static final String HIVE_NULL = "__HIVE_DEFAULT_PARTITION__";
    private static final int MAX_LENGTH = 1_000;
    private static final int MAX_WILDCARD_COUNT = 24;

    /** The captures of a path: the text values by column name, in the pattern's order, and the time. */
    // A Hive partition value that is NULL has no entry.
    public record PathCaptures(Map<String, String> values, Optional<Instant> fileTime) {}

    private final String text;
    private final List<String> captureNames = new ArrayList<>();
    private final Pattern regex;

    private FilePattern(String text) {
        this.text = text;
        List<String> tokens =
                TOKEN.matcher(text).results().map(token -> token.group()).toList();
        if (tokens.stream().filter(token -> !isLiteral(token)).count() > MAX_WILDCARD_COUNT) {
            throw createInvalidPatternException(
                    text, "has more than " + MAX_WILDCARD_COUNT + " wildcards and captures");
        }
        StringBuilder regexBuilder = new StringBuilder();
        for (int i = 0; i < tokens.size(); i++) {
            regexBuilder.append(translateToken(tokens, i));
        }
        this.regex = Pattern.compile(regexBuilder.toString(), Pattern.DOTALL);
        for (int i = 1; i < TIME_PARTS.size(); i++) {
            if (captureNames.contains(TIME_PARTS.get(i)) && !captureNames.contains(TIME_PARTS.get(i - 1))) {
                throw createInvalidPatternException(
                        text, "has {" + TIME_PARTS.get(i) + "} without {" + TIME_PARTS.get(i - 1) + "}");
            }
        }
    }

    /**
     * Parses a pattern. Throws {@code invalid_definition} if it is malformed or could match outside the landing root.
     */
    public static FilePattern parse(String text) {
        if (text.length() > MAX_LENGTH) {
            throw createInvalidPatternException(
                    text.substring(0, 40) + "...", "is longer than " + MAX_LENGTH + " characters");
        }
        List<String> segments = List.of(text.split("/", -1));
        if (text.startsWith("/") || text.contains("://") || segments.contains("..")) {
            throw createInvalidPatternException(text, "must be relative to the landing root and stay inside it");
        }
        if (text.contains("\\") || text.chars().anyMatch(Character::isISOControl)) {
            throw createInvalidPatternException(
                    text, "has a backslash or a control character; separate directories with /");
        }
        if (text.startsWith("./")) {
            return parse(text.substring(2));
        }
        if (segments.contains("") || segments.contains(".")) {
            throw createInvalidPatternException(text, "has an empty segment; it must name files, as in feeds/*.csv");
        }
        return new FilePattern(text);
    }

    /** The text columns that the pattern adds, in order. */
    public List<String> getCaptureNames() {
        return captureNames.stream().filter(name -> !TIME_PARTS.contains(name)).toList();
    }

    /** Whether the pattern adds {@link #FILE_TIME}. */
    public boolean hasTime() {
        return captureNames.contains("year");
    }

    /** The directory that contains every match: empty, or ending in {@code /}. */
    public String getPrefix() {
        String literal = text.split("[*?{]", -1)[0];
        return literal.substring(0, literal.lastIndexOf('/') + 1);
    }

    public boolean matches(String path) {
        return regex.matcher(path).matches() && !hasReservedName(path);
    }

    /**
     * Whether a path below {@code directory} can match. {@code directory} has no final {@code /}; the root is empty.
     */
    public boolean mayMatchUnder(String directory) {
        Matcher matcher = regex.matcher(directory + "/");
        return directory.isEmpty() || ((matcher.matches() || matcher.hitEnd()) && !hasReservedName(directory));
    }

    /**
     * The captures of {@code path}. Throws {@code bad_file} if it does not match or its digits are not a valid time.
     */
    public PathCaptures extractCaptures(String path) {
        Matcher matcher = regex.matcher(path);
        if (!matcher.matches()) {
            throw new FreshetException(ErrorCode.BAD_FILE, "The path '" + path + "' does not match '" + text + "'.");
        }
        Map<String, String> values = new LinkedHashMap<>();
        for (String name : getCaptureNames()) {
            String value = matcher.group(captureNames.indexOf(name) + 1);
            if (!text.contains("={" + name + "}")) {
                values.put(name, value);
            } else if (!value.equals(HIVE_NULL)) {
                values.put(name, decodeHiveValue(value));
            }
        }
        return new PathCaptures(values, hasTime() ? Optional.of(parseFileTime(path, matcher)) : Optional.empty());
    }

    @Override
    public String toString() {
        return text;
    }

    /** Hadoop, Spark and Hive ignore a name that begins with an underscore, unless it is a partition. A wildcard does too. */
    private boolean hasReservedName(String path) {
        if (!path.startsWith("_") && !path.contains("/_")) {
            return false;
        }
        List<String> explicitPrefixes = Stream.of(text.split("/"))
                .filter(segment -> segment.startsWith("_"))
                .map(segment -> segment.split("[*?{]", -1)[0])
                .toList();
        return Stream.of(path.split("/"))
                .anyMatch(name -> name.startsWith("_")
                        && !name.contains("=")
                        && explicitPrefixes.stream().noneMatch(name::startsWith));
    }

    /** Unlike in a URL's query, a plus sign or a percent sign that begins no escape stands for itself. */
    private static String decodeHiveValue(String value) {
        return PERCENT_ESCAPES
                .matcher(value)
                .replaceAll(escapes ->
                        Matcher.quoteReplacement(URLDecoder.decode(escapes.group(), StandardCharsets.UTF_8)));
    }

    private Instant parseFileTime(String path, Matcher matcher) {
        int[] parts = {0, 1, 1, 0, 0, 0};
        for (int i = 0; i < parts.length && captureNames.contains(TIME_PARTS.get(i)); i++) {
            parts[i] = Integer.parseInt(matcher.group(captureNames.indexOf(TIME_PARTS.get(i)) + 1));
        }
        try {
            return LocalDateTime.of(parts[0], parts[1], parts[2], parts[3], parts[4], parts[5])
                    .toInstant(ZoneOffset.UTC);
        } catch (DateTimeException e) {
            throw new FreshetException(
                    ErrorCode.BAD_FILE,
                    "The path '" + path + "' has an invalid time under the `files` pattern '" + text + "': "
                            + e.getMessage() + ".",
                    e);
        }
    }

    private String translateToken(List<String> tokens, int index) {
        String token = tokens.get(index);
        if (isLiteral(token)) {
            return Pattern.quote(token);
        }
        if (token.startsWith("**")) {
            boolean wholeSegment = index == 0 || tokens.get(index - 1).endsWith("/");
            return !token.endsWith("/") ? ".*" : wholeSegment ? "(?:.*/)?" : ".*/";
        }
        return switch (token) {
            case "*" -> "[^/]*";
            case "?" -> "[^/]";
            case "{", "}" ->
                throw createInvalidPatternException(text, "has a brace that is not part of a capture such as {name}");
            default -> buildCaptureGroup(token.substring(1, token.length() - 1), isDelimited(tokens, index));
        };
    }

    private String buildCaptureGroup(String name, boolean isDelimited) {
        if (captureNames.contains(name)) {
            return "(?:\\" + (captureNames.indexOf(name) + 1) + ")";
        }
        captureNames.add(name);
        if (!TIME_PARTS.contains(name)) {
            return "([^/]+?)";
        }
        return name.equals("year") ? "(\\d{4})" : isDelimited ? "(\\d{1,2})" : "(\\d{2})";
    }

    /** A time field may omit its leading zero only if no adjacent token can match a digit. */
    private static boolean isDelimited(List<String> tokens, int index) {
        String before = index == 0 ? "/" : tokens.get(index - 1);
        String after = index == tokens.size() - 1 ? "/" : tokens.get(index + 1);
        return isLiteral(before)
                && isLiteral(after)
                && !Character.isDigit(before.charAt(before.length() - 1))
                && !Character.isDigit(after.charAt(0));
    }

    private static boolean isLiteral(String token) {
        return "*?{}".indexOf(token.charAt(0)) < 0;
    }

    private static FreshetException createInvalidPatternException(String text, String reason) {
        return new FreshetException(ErrorCode.INVALID_DEFINITION, "The pattern '" + text + "' " + reason + ".");
    }
}
