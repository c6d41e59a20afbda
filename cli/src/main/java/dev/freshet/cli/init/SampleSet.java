package dev.freshet.cli.init;

import dev.freshet.formats.parser.KeyPath;
import dev.freshet.formats.sample.FileStructure;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Sample files that are similar enough to be one table. */
record SampleSet(List<Path> files, List<FileStructure> structures) {
    private static final Set<String> GENERIC_NAMES =
            Set.of("feeds", "data", "tmp", "samples", "part", "u_ex", "output");

    /** A Hive partition, or an AWS region. */
    private static final Pattern VARIABLE_DIRECTORY = Pattern.compile(".+=.*|[a-z]{2}(-[a-z]+)+-\\d");

    /** Files with unrelated names are one table only if they share this ratio of all their columns, and at least three. */
    private static final double MIN_SHARED_RATIO = 0.8;

    private static final int MIN_SHARED_COLUMN_COUNT = 3;

    static List<SampleSet> group(Map<Path, FileStructure> samples) {
        List<SampleSet> sets = new ArrayList<>();
        samples.forEach((file, structure) -> {
            SampleSet set = sets.stream()
                    .filter(candidate -> candidate.accepts(file, structure))
                    .findFirst()
                    .orElseGet(() -> {
                        sets.add(new SampleSet(new ArrayList<>(), new ArrayList<>()));
                        return sets.get(sets.size() - 1);
                    });
            set.files().add(file);
            set.structures().add(structure);
        });
        return sets;
    }

    /** Returns the structure of the first file, whose options apply to all. */
    FileStructure getStructure() {
        return structures.get(0);
    }

    /** Returns the deepest directory that contains all the files and their Hive partitions. */
    Path getCommonDirectory() {
        Path directory = Objects.requireNonNull(files.get(0).getParent());
        for (Path file : files) {
            while (!file.startsWith(directory)
                    || String.valueOf(directory.getFileName()).contains("=")) {
                directory = Objects.requireNonNull(directory.getParent());
            }
        }
        return directory;
    }

    /** Returns the common prefix of the file names, or else the name of their directory. */
    String proposeTableName() {
        List<String> prefixes =
                files.stream().map(SampleSet::getNamePrefix).distinct().toList();
        List<String> names = new ArrayList<>(prefixes.size() == 1 ? prefixes : List.of());
        for (Path directory = getCommonDirectory();
                directory != null && directory.getFileName() != null;
                directory = directory.getParent()) {
            if (!VARIABLE_DIRECTORY.matcher(directory.getFileName().toString()).matches()) {
                names.add(getNamePrefix(directory));
            }
        }
        return names.stream()
                .filter(name -> name.length() > 1 && !GENERIC_NAMES.contains(name))
                .findFirst()
                .orElse("feed");
    }

    /** Returns the field names of each column in the files. Two fields of one file never share a column. */
    Map<String, Set<String>> getSourceNames() {
        Map<String, Set<String>> sourceNames = new LinkedHashMap<>();
        for (FileStructure structure : structures) {
            Set<String> usedNames = new HashSet<>();
            for (String field : structure.fields().keySet()) {
                String name = sourceNames.entrySet().stream()
                        .filter(column -> column.getValue().contains(field) && usedNames.add(column.getKey()))
                        .map(Map.Entry::getKey)
                        .findFirst()
                        .orElseGet(() -> IdentifierGenerator.makeUnique(
                                IdentifierGenerator.toSnakeCase(field, "column"), usedNames));
                sourceNames
                        .computeIfAbsent(name, absent -> new TreeSet<>(String.CASE_INSENSITIVE_ORDER))
                        .add(field);
            }
        }
        return sourceNames;
    }

    /** Returns the type that the files declare for a column, or VARCHAR. */
    String getDeclaredType(Set<String> sourceNames) {
        return structures.stream()
                .flatMap(structure -> sourceNames.stream().map(structure.fields()::get))
                .filter(type -> type != null && !type.equals("VARCHAR"))
                .findFirst()
                .orElse("VARCHAR");
    }

    /** Files whose paths differ only in numbers, ids and partitions are a series, whose columns may drift. Others must nearly agree. */
    private boolean accepts(Path file, FileStructure structure) {
        FileStructure first = getStructure();
        boolean hasHeader = !first.csvOptions().containsKey("header");
        if (first.format() != structure.format()
                || !first.pattern().equals(structure.pattern())
                || !first.records().equals(structure.records())
                || hasHeader == structure.csvOptions().containsKey("header")
                || (!hasHeader && !first.fields().equals(structure.fields()))) {
            return false;
        }
        Set<String> firstNames = getColumnNames(first);
        Set<String> names = getColumnNames(structure);
        long sharedCount = names.stream().filter(firstNames::contains).count();
        String series = FilePatternGenerator.generalizePath(file.toString());
        boolean isSameSeries = files.stream()
                .anyMatch(other ->
                        FilePatternGenerator.generalizePath(other.toString()).equals(series));
        if (isSameSeries || first.records().isPresent()) {
            return 2 * sharedCount > Math.min(firstNames.size(), names.size());
        }
        if (first.pattern().isPresent() || first.hasGeneratedNames()) {
            return FilePatternGenerator.generalizePath(
                            String.valueOf(files.get(0).getParent()))
                    .equals(FilePatternGenerator.generalizePath(String.valueOf(file.getParent())));
        }
        boolean isSameSeriesElsewhere = firstNames.equals(names)
                && !GENERIC_NAMES.contains(getNamePrefix(file))
                && getNamePrefix(file).equals(getNamePrefix(files.get(0)));
        return isSameSeriesElsewhere
                || (sharedCount >= MIN_SHARED_COLUMN_COUNT
                        && sharedCount >= MIN_SHARED_RATIO * (firstNames.size() + names.size() - sharedCount));
    }

    private static Set<String> getColumnNames(FileStructure structure) {
        return structure.fields().keySet().stream()
                .map(field -> field.startsWith("$.")
                        ? KeyPath.parse(field).getFirstKey().orElse(field)
                        : field)
                .map(field -> IdentifierGenerator.toSnakeCase(field, "column"))
                .collect(Collectors.toSet());
    }

    private static String getNamePrefix(Path path) {
        String prefix = FilePatternGenerator.maskRandomIds(String.valueOf(path.getFileName()))
                .replaceAll("\\..*|[^A-Za-z]*[\\d*].*", "");
        return IdentifierGenerator.toSnakeCase(prefix.replaceAll("\\P{ASCII}", ""), "");
    }
}
