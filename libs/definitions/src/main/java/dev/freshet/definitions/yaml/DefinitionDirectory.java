package dev.freshet.definitions.yaml;

import dev.freshet.model.catalog.DefinitionProblem;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The contents of a {@code tables/} directory and its subdirectories.
 *
 * @param testFiles the {@code NAME.test.yaml} files, each with NAME as its table
 * @param problems why other files could not be read
 */
public record DefinitionDirectory(
        List<DefinitionFile> files, List<DefinitionFile> testFiles, List<DefinitionProblem> problems) {
    public static final DefinitionDirectory EMPTY = new DefinitionDirectory(List.of(), List.of(), List.of());

    private static final Pattern FILE_NAME =
            Pattern.compile("(?i)(.+?)(?:(\\.test)\\.(?:yaml|yml|json)|\\.(?:yaml|yml|json|(sql)))");

    /** Reads the definitions in {@code directory}. A directory that does not exist has none. */
    public static DefinitionDirectory read(Path directory) {
        Map<String, DefinitionFile> files = new TreeMap<>();
        List<DefinitionFile> testFiles = new ArrayList<>();
        List<DefinitionProblem> problems = new ArrayList<>();
        Set<String> invalidNames = new HashSet<>();
        for (Path file : listTree(directory)) {
            Matcher name = FILE_NAME.matcher(String.valueOf(file.getFileName()));
            if (!name.matches() || !Files.isRegularFile(file)) {
                continue;
            }
            String table = name.group(1).toLowerCase(Locale.ROOT);
            String path = "tables/"
                    + directory
                            .relativize(file)
                            .toString()
                            .replace(file.getFileSystem().getSeparator(), "/");
            Consumer<String> report = message -> problems.add(new DefinitionProblem(table, path, 1, message));
            if (name.group(2) != null) {
                readText(file, report).ifPresent(text -> testFiles.add(new DefinitionFile(table, path, text)));
                continue;
            }
            Optional<String> text =
                    readText(file, report).map(content -> name.group(3) == null ? content : markAsSql(content));
            DefinitionFile duplicate = files.putIfAbsent(table, new DefinitionFile(table, path, text.orElse("")));
            if (duplicate != null) {
                report.accept(
                        "The table '" + table + "' is also defined in " + duplicate.path() + "; remove one of them.");
            }
            if (duplicate != null || text.isEmpty()) {
                invalidNames.add(table);
            }
        }
        files.keySet().removeAll(invalidNames);
        return new DefinitionDirectory(List.copyOf(files.values()), testFiles, problems);
    }

    /** {@code directory} and all files and directories below it, sorted, without those whose names start with a dot. Follows links. */
    public static List<Path> listTree(Path directory) {
        List<Path> found = new ArrayList<>();
        try {
            Files.walkFileTree(
                    directory, Set.of(FileVisitOption.FOLLOW_LINKS), Integer.MAX_VALUE, new SimpleFileVisitor<>() {
                        @Override
                        public FileVisitResult preVisitDirectory(Path entry, BasicFileAttributes attributes) {
                            return add(entry) ? FileVisitResult.CONTINUE : FileVisitResult.SKIP_SUBTREE;
                        }

                        @Override
                        public FileVisitResult visitFile(Path entry, BasicFileAttributes attributes) {
                            add(entry);
                            return FileVisitResult.CONTINUE;
                        }

                        @Override
                        public FileVisitResult visitFileFailed(Path entry, IOException failure) throws IOException {
                            if (failure instanceof NoSuchFileException
                                    || failure instanceof FileSystemLoopException
                                    || isHidden(entry)) {
                                return FileVisitResult.CONTINUE;
                            }
                            throw failure;
                        }

                        private boolean add(Path entry) {
                            return !isHidden(entry) && found.add(entry);
                        }

                        private boolean isHidden(Path entry) {
                            return !entry.equals(directory)
                                    && String.valueOf(entry.getFileName()).startsWith(".");
                        }
                    });
        } catch (IOException e) {
            throw new FreshetException(
                    ErrorCode.INVALID_DEFINITION, "Cannot list the directory " + directory + ": " + e + ".", e);
        }
        return found.stream().sorted().toList();
    }

    /** Makes the language evident from the text alone, without moving a line. */
    private static String markAsSql(String content) {
        String text = content.replaceFirst("\\A\\x{FEFF}", "");
        return DefinitionFile.isSql(text) ? text : "/**/" + text;
    }

    private static Optional<String> readText(Path file, Consumer<String> report) {
        try {
            if (Files.size(file) <= DefinitionFile.MAX_LENGTH) {
                return Optional.of(Files.readString(file));
            }
            report.accept(YamlDocument.TOO_LONG_MESSAGE);
        } catch (CharacterCodingException e) {
            report.accept("The file is not UTF-8 text.");
        } catch (IOException e) {
            report.accept("The file cannot be read: " + e.getClass().getSimpleName() + ".");
        }
        return Optional.empty();
    }
}
