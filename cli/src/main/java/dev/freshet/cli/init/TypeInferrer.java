package dev.freshet.cli.init;

import dev.freshet.formats.sample.SampleReader;
import java.math.BigInteger;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * Infers a column's type from the sampled values. It stays text unless another type is lossless.
 *
 * @param order the {@code --first} option, for ambiguous dates
 * @param nullTokens the values that may mean NULL
 */
record TypeInferrer(SampleReader reader, Optional<DateOrder> order, Set<String> nullTokens, boolean decimalComma) {
    static final Set<String> NULL_TOKENS =
            Set.of("NA", "N/A", "n/a", "#N/A", "NULL", "null", "None", "\\N", "-", "NaN");

    private static final Pattern TIME_NAME =
            Pattern.compile("(.*_)?(t|ts|at|epoch|created|updated|start|end)(_[mun]?s)?|.*(time|date).*");

    /** Excludes codes such as 01001, and integers that overflow a bigint. */
    private static final String INTEGER = "-?(0|[1-9]\\d{0,17}|[1-8]\\d{18})";

    /** A number as a spreadsheet shows it, with grouped digits, a currency or a per cent sign. */
    private static final String AMOUNT = "-?(\\p{Sc} ?-?)?\\d+([.,' ]\\d{3})*([.,]\\d+)?(\\h?[\\p{Sc}%])?";

    /** The ratio of rows that may be rejected for the sake of a time column. */
    private static final double MAX_INVALID_RATIO = 0.05;

    /** By number of digits, the unit of a count since 1970 that falls in this century. */
    private static final Map<Integer, String> EPOCH_FORMATS =
            new TreeMap<>(Map.of(10, "epoch_s", 13, "epoch_ms", 16, "epoch_us", 19, "epoch_ns"));

    /** Columns whose digits are an identifier, in which a leading or trailing zero matters. */
    private static final Pattern IDENTIFIER_NAME = Pattern.compile("(.*_)?(account_id|event_version)");

    private record InferredType(String type, List<String> formats, Optional<String> note) {
        static InferredType of(String type) {
            return new InferredType(type, List.of(), Optional.empty());
        }

        static InferredType ofText(String note) {
            return new InferredType("text", List.of(), Optional.of(note));
        }
    }

    /** Whether a column has numbers whose comma cannot be a separator of thousands. */
    static boolean showsDecimalComma(Set<String> values) {
        return values.stream()
                        .allMatch(value ->
                                value.isEmpty() || NULL_TOKENS.contains(value) || value.matches("-?\\d+(,\\d+)?"))
                && values.stream().anyMatch(value -> value.contains(",") && !value.matches("-?[1-9]\\d{0,2},\\d{3}"));
    }

    static boolean isTimeName(String column) {
        return TIME_NAME.matcher(column).matches();
    }

    /** Maps the type that a Parquet file declares to a type of definitions. */
    static String toDefinitionType(String type) {
        if (type.startsWith("DECIMAL") && type.endsWith(")")) {
            return type.toLowerCase(Locale.ROOT);
        }
        if (type.matches("JSON|.*]|(STRUCT|MAP)\\(.*")) {
            return "json";
        }
        return switch (type.replaceFirst("^TIMESTAMP.*", "TIMESTAMP")) {
            case "TINYINT", "SMALLINT", "INTEGER", "UTINYINT", "USMALLINT" -> "int";
            case "BIGINT", "UINTEGER" -> "bigint";
            case "UBIGINT" -> "ubigint";
            case "FLOAT", "DOUBLE" -> "double";
            case "BOOLEAN" -> "boolean";
            case "DATE" -> "date";
            case "TIMESTAMP" -> "timestamp";
            default -> "text";
        };
    }

    /** {@code counts} has the number of rows for each value. */
    ProposedColumn inferColumn(String name, List<String> from, String declaredType, Map<String, Long> counts) {
        Map<String, Long> values = new TreeMap<>(counts);
        values.keySet().removeIf(value -> value.isEmpty() || nullTokens.contains(value));
        InferredType inferred = declaredType.equals("VARCHAR")
                ? inferType(name, values)
                : InferredType.of(toDefinitionType(declaredType));
        Set<String> nulls = new TreeSet<>(nullTokens);
        nulls.retainAll(counts.keySet());
        return new ProposedColumn(
                name,
                from,
                inferred.type(),
                inferred.formats(),
                Optional.empty(),
                getRatio(counts, List.copyOf(values.keySet())) >= 1 - MAX_INVALID_RATIO,
                nulls,
                inferred.note());
    }

    private InferredType inferType(String name, Map<String, Long> counts) {
        Set<String> values = counts.keySet();
        if (values.isEmpty()) {
            return InferredType.ofText("empty in the samples");
        }
        if (IDENTIFIER_NAME.matcher(name).matches() && allMatch(values, "\\d{12}|\\d\\.\\d+")) {
            return InferredType.of("text");
        }
        // Zeek writes T and F. One letter alone may as well be a code.
        if (allMatch(values, "(?i)true|false") || values.equals(Set.of("T", "F"))) {
            return InferredType.of("boolean");
        }
        if (isTimeName(name) && allMatch(values, "1\\d{9}(\\.\\d+|(\\d{3}){1,3})?")) {
            List<String> units = EPOCH_FORMATS.entrySet().stream()
                    .filter(unit -> values.stream()
                            .anyMatch(value ->
                                    StringUtils.substringBefore(value, ".").length() == unit.getKey()))
                    .map(Map.Entry::getValue)
                    .toList();
            return new InferredType("timestamp", units, Optional.empty());
        }
        boolean compactDate = isTimeName(name) && allMatch(values, "(19|20)\\d\\d[01]\\d[0-3]\\d");
        if (allMatch(values, INTEGER) && !compactDate) {
            return InferredType.of("bigint");
        }
        if (allMatch(values, "0|[1-9]\\d{0,19}")
                && !compactDate
                && values.stream().allMatch(value -> new BigInteger(value).bitLength() <= Long.SIZE)) {
            return InferredType.of("ubigint");
        }
        String mark = decimalComma ? "," : "\\.";
        String number = "[-+]?((0|[1-9]\\d{0,14})(" + mark + "\\d*)?|" + mark
                + "\\d+)([eE][-+]?\\d\\d?)?|(?i:nan|-?inf(inity)?)";
        if (allMatch(values, number) && !allMatch(values, "[-+]?\\d+")) {
            return InferredType.of("double");
        }
        return inferTime(counts).orElseGet(() -> describeNearlyNumeric(counts, Pattern.compile(number)));
    }

    private static InferredType describeNearlyNumeric(Map<String, Long> counts, Pattern number) {
        List<String> nonNumeric = counts.keySet().stream()
                .filter(number.asMatchPredicate().negate())
                .filter(value -> !value.matches("\\d+"))
                .toList();
        if (allMatch(counts.keySet(), AMOUNT)
                && !allMatch(counts.keySet(), "\\d+|\\d+(\\.\\d+){3}")
                && !nonNumeric.isEmpty()) {
            return InferredType.ofText(
                    "for a number, add an `expr` that says what the symbols in '" + nonNumeric.get(0) + "' mean");
        }
        return nonNumeric.isEmpty() || getRatio(counts, nonNumeric) > 0.25
                ? InferredType.of("text")
                : InferredType.ofText("numbers, but for values such as '" + nonNumeric.get(0) + "'");
    }

    private Optional<InferredType> inferTime(Map<String, Long> counts) {
        List<String> nonTimes = counts.keySet().stream()
                .filter(value -> !value.matches("(\\w+,? +){0,2}\\d[\\w ,.:/+-]{5,}"))
                .toList();
        if (getRatio(counts, nonTimes) > MAX_INVALID_RATIO) {
            return Optional.empty();
        }
        List<String> notIso = reader.findInvalidTimes(List.of(), counts.keySet());
        Map<List<String>, Double> failing = new LinkedHashMap<>();
        for (DateOrder entry : order.map(List::of).orElse(List.of(DateOrder.values()))) {
            List<String> formats = Stream.concat(
                            Stream.of("iso").filter(iso -> notIso.size() < counts.size()),
                            notIso.stream()
                                    .flatMap(value -> TimeFormatDetector.detectFormat(value, entry).stream())
                                    .distinct()
                                    .sorted()
                                    .limit(8))
                    .toList();
            failing.put(formats, getRatio(counts, reader.findInvalidTimes(formats, notIso)));
        }
        double min = Collections.min(failing.values());
        List<List<String>> best = failing.keySet().stream()
                .filter(formats -> Objects.equals(failing.get(formats), min))
                .toList();
        if (min > MAX_INVALID_RATIO) {
            return Optional.empty();
        }
        if (best.size() > 1) {
            String example = notIso.stream()
                    .filter(value -> TimeFormatDetector.detectFormat(value, DateOrder.DAY)
                            .isPresent())
                    .findFirst()
                    .orElseThrow();
            return Optional.of(InferredType.ofText("'" + example
                    + "' could start with the day or the month: run init again with --first day or --first month"));
        }
        boolean clock = counts.keySet().stream().anyMatch(value -> value.matches(".*\\d[T:]\\d.*"));
        return Optional.of(new InferredType(
                clock ? "timestamp" : "date",
                best.get(0).equals(List.of("iso")) ? List.of() : best.get(0),
                Optional.empty()));
    }

    private static double getRatio(Map<String, Long> counts, List<String> subset) {
        return subset.stream()
                        .mapToDouble(value -> counts.getOrDefault(value, 0L))
                        .sum()
                / counts.values().stream().mapToDouble(count -> count).sum();
    }

    private static boolean allMatch(Set<String> values, String pattern) {
        return values.stream().allMatch(Pattern.compile(pattern).asMatchPredicate());
    }
}
