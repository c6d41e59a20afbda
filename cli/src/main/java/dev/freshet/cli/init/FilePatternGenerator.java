package dev.freshet.cli.init;

import dev.freshet.model.definition.FilePattern;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Proposes the {@code files} pattern of a table from the paths of its samples. */
final class FilePatternGenerator {
    private static final String YEAR = "(?<!\\d)(?:19|20)\\d\\d";
    private static final String MONTH = "(?:0[1-9]|1[0-2])";
    private static final String DAY = "(?:0[1-9]|[12]\\d|3[01])";
    private static final Pattern YEAR_FIRST = Pattern.compile(YEAR + "([-_/.]?|/month=)" + MONTH + "([-_/.]?|/day=)"
            + DAY + "(?:([-_/T ]?|/hour=)(?:[01]\\d|2[0-3])(?:([-_:]?)[0-5]\\d(?:([-_:]?)[0-5]\\d)?)?)?(?!\\d)");
    private static final Pattern YEAR_LAST = Pattern.compile("(?<!\\d)(\\d\\d)([-_.])(\\d\\d)\\2" + YEAR + "(?!\\d)");
    private static final List<String> TIME_CAPTURES = List.of("year", "month", "day", "hour", "minute", "second");

    /** The suffixes that compression and log rotation add to a name. */
    private static final Pattern ADDED_SUFFIX = Pattern.compile("(\\.(\\d+|gz|zst|bz2|xz|zip))+$");

    /** A UUID, the id after the time in AWS log names, the id of a Trino or Athena query, or else any long word. */
    private static final Pattern ID_CANDIDATE = Pattern.compile(
            "(\\p{XDigit}{8}(?:[-_]\\p{XDigit}{4}){3}[-_]\\p{XDigit}{12}|(?<=\\d{4}Z_)\\p{Alnum}+|(?<=\\d{8}_\\d{6}_\\d{5}_)\\p{Alnum}{5})|\\p{Alnum}{8,}");

    private static final Pattern CHARACTER_CLASS_CHANGE =
            Pattern.compile("\\d(?=\\p{Alpha})|\\p{Alpha}(?=\\d)|\\p{Lower}(?=\\p{Upper})");
    private static final int MIN_RANDOM_CLASS_CHANGES = 4;
    private static final Pattern HIVE_PARTITION = Pattern.compile("(?<=^|/)([^/=*{]+)=([^/{]*)(?=/)");
    private static final Pattern TOKEN = Pattern.compile("\\{\\w+}|\\p{L}+|\\d+|.", Pattern.DOTALL);

    private FilePatternGenerator() {}

    /**
     * Returns a pattern that matches every path.
     *
     * @param usedNames the names that a capture must not have
     */
    static String generatePattern(List<String> paths, Set<String> usedNames, Optional<DateOrder> order) {
        List<String> masked =
                paths.stream().map(path -> maskRandomIds(escapeLiteral(path))).toList();
        if (!usedNames.contains(FilePattern.FILE_TIME)) {
            List<String> dated = captureDates(masked, order).stream()
                    .map(path -> capturePartitions(path, usedNames, true))
                    .toList();
            String pattern = mergePaths(dated, usedNames);
            if (dated.stream().allMatch(path -> findTimeCaptures(path).equals(findTimeCaptures(pattern)))) {
                return pattern;
            }
        }
        return mergePaths(
                masked.stream()
                        .map(path -> capturePartitions(path, usedNames, false))
                        .toList(),
                usedNames);
    }

    /** Returns a pattern for one path. Patterns have no escapes, so a metacharacter is matched by {@code ?}. */
    static String escapeLiteral(String path) {
        return path.replaceAll("[*{}\\\\\\p{Cntrl}]", "?");
    }

    /** Removes from a path what differs between the files of one series. */
    static String generalizePath(String path) {
        return maskRandomIds(ADDED_SUFFIX.matcher(path).replaceFirst(""))
                .replaceAll("=[^/]*/", "=/")
                .replaceAll("[-_.]*[\\d*]+", "");
    }

    /** Replaces each id that will differ in the producer's next file by a wildcard. */
    static String maskRandomIds(String path) {
        return ID_CANDIDATE
                .matcher(path)
                .replaceAll(match -> match.group(1) != null || isRandom(match.group()) ? "*" : "$0");
    }

    private static boolean isRandom(String word) {
        boolean isHexadecimal = word.matches("[0-9a-f]+|[0-9A-F]+") && !word.matches("\\d+");
        return isHexadecimal
                || (CHARACTER_CLASS_CHANGE.matcher(word).results().count() >= MIN_RANDOM_CLASS_CHANGES
                        && !YEAR_FIRST.matcher(word).find());
    }

    /** A Hive partition holds a column that the files lack, so it is captured even if all samples have one value. */
    private static String capturePartitions(String path, Set<String> usedNames, boolean allowsTime) {
        Set<String> names = new HashSet<>(usedNames);
        names.addAll(TIME_CAPTURES);
        names.add(FilePattern.FILE_TIME);
        List<String> timeCaptures = new ArrayList<>(findTimeCaptures(path));
        return HIVE_PARTITION.matcher(path).replaceAll(partition -> {
            String key = IdentifierGenerator.toSnakeCase(partition.group(1).replaceAll("\\P{ASCII}", ""), "partition");
            boolean isNextTimePart = allowsTime
                    && TIME_CAPTURES.indexOf(key) == timeCaptures.size()
                    && partition.group(2).matches(timeCaptures.isEmpty() ? "\\d{4}" : "\\d\\d?");
            if (isNextTimePart) {
                timeCaptures.add(key);
            }
            return "$1={" + (isNextTimePart ? key : IdentifierGenerator.makeUnique(key, names)) + "}";
        });
    }

    private static List<String> findTimeCaptures(String pattern) {
        return tokenize(pattern).stream()
                .filter(token -> TIME_CAPTURES.stream().anyMatch(name -> token.equals("{" + name + "}")))
                .toList();
    }

    private static List<String> captureDates(List<String> paths, Optional<DateOrder> defaultOrder) {
        if (paths.stream().allMatch(path -> YEAR_FIRST.matcher(path).find())) {
            return paths.stream()
                    .map(path -> YEAR_FIRST.matcher(path).replaceFirst(FilePatternGenerator::formatDateCaptures))
                    .toList();
        }
        List<MatchResult> dates = paths.stream()
                .flatMap(path -> YEAR_LAST.matcher(path).results().limit(1))
                .toList();
        boolean dayFirst = dates.stream().allMatch(date -> date.group(3).matches(MONTH));
        boolean monthFirst = dates.stream().allMatch(date -> date.group(1).matches(MONTH));
        Optional<DateOrder> order = dayFirst == monthFirst
                ? defaultOrder.filter(any -> dayFirst)
                : Optional.of(dayFirst ? DateOrder.DAY : DateOrder.MONTH);
        return dates.size() < paths.size() || order.isEmpty()
                ? paths
                : paths.stream()
                        .map(path -> YEAR_LAST
                                .matcher(path)
                                .replaceFirst(order.get().arrange("{day}", "$2", "{month}") + "$2{year}"))
                        .toList();
    }

    private static String formatDateCaptures(MatchResult date) {
        // Two digits after a dash or an underscore may be a serial number and not an hour.
        boolean isSerial =
                date.group(3) != null && date.group(4) == null && date.group(3).matches("[-_]");
        return IntStream.range(1, TIME_CAPTURES.size())
                .filter(part -> date.group(part) != null)
                .mapToObj(
                        part -> date.group(part) + (part == 3 && isSerial ? "*" : "{" + TIME_CAPTURES.get(part) + "}"))
                .collect(Collectors.joining("", "{year}", ""));
    }

    private static String mergePaths(List<String> paths, Set<String> usedNames) {
        List<List<String>> split =
                paths.stream().map(path -> List.of(path.split("/"))).toList();
        int directoryCount = split.stream().mapToInt(List::size).min().orElseThrow() - 1;
        boolean hasOneDepth = split.stream().allMatch(path -> path.size() == directoryCount + 1);
        Set<String> names = new HashSet<>(usedNames);
        tokenize(paths.get(0)).stream()
                .filter(token -> token.startsWith("{"))
                .forEach(capture -> names.add(capture.substring(1, capture.length() - 1)));
        List<String> segments = new ArrayList<>();
        for (int depth = 0; depth < directoryCount; depth++) {
            int index = depth;
            List<String> variants =
                    split.stream().map(path -> path.get(index)).distinct().toList();
            if (!hasOneDepth && variants.size() > 1) {
                break;
            }
            segments.add(
                    variants.size() == 1
                            ? collapseWildcards(variants.get(0))
                            : mergeSegments(variants, "directory", names));
        }
        if (!hasOneDepth) {
            segments.add("**");
        }
        List<String> files =
                split.stream().map(path -> path.get(path.size() - 1)).distinct().toList();
        List<String> stems = files.stream()
                .map(name -> ADDED_SUFFIX.matcher(name).replaceFirst(""))
                .distinct()
                .toList();
        boolean hasOneSuffix = files.stream()
                        .map(name -> ADDED_SUFFIX
                                .matcher(name)
                                .results()
                                .map(MatchResult::group)
                                .toList())
                        .distinct()
                        .count()
                == 1;
        segments.add(
                hasOneSuffix
                        ? mergeSegments(files, "file", names)
                        : collapseWildcards(mergeSegments(stems, "file", names) + "*"));
        return String.join("/", segments);
    }

    /** Numbers become wildcards. Any other difference may be all that distinguishes the rows, so it becomes a capture. */
    private static String mergeSegments(List<String> variants, String capture, Set<String> names) {
        List<String> general = variants.stream()
                .map(FilePatternGenerator::replaceNumbers)
                .distinct()
                .toList();
        if (general.size() == 1) {
            return general.get(0);
        }
        List<List<String>> tokens =
                variants.stream().map(FilePatternGenerator::tokenize).toList();
        List<String> first = tokens.get(0);
        int minLength = tokens.stream().mapToInt(List::size).min().orElseThrow();
        int prefixLength = (int) IntStream.range(0, minLength - 1)
                .takeWhile(i -> tokens.stream().allMatch(other -> other.get(i).equals(first.get(i))))
                .count();
        int suffixLength = (int) IntStream.range(1, minLength - prefixLength)
                .takeWhile(i -> tokens.stream()
                        .allMatch(other -> other.get(other.size() - i).equals(first.get(first.size() - i))))
                .count();
        return replaceNumbers(
                String.join("", first.subList(0, prefixLength)) + "{" + IdentifierGenerator.makeUnique(capture, names)
                        + "}" + String.join("", first.subList(first.size() - suffixLength, first.size())));
    }

    /** The digits in a capture's name, and those after a letter in the last extension, are kept. */
    private static String replaceNumbers(String name) {
        return collapseWildcards(Pattern.compile("(\\{\\w+}|\\.\\p{L}+\\d$)|\\d+")
                .matcher(name)
                .replaceAll(match -> match.group(1) == null ? "*" : "$0"));
    }

    private static String collapseWildcards(String segment) {
        return segment.replaceAll("\\*([-_.]?\\*)+", "*");
    }

    private static List<String> tokenize(String text) {
        return TOKEN.matcher(text).results().map(MatchResult::group).toList();
    }
}
