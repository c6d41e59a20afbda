package dev.freshet.landing;

import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.error.SpellingSuggestions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.commons.io.FileUtils;

/** The finders and extractors that the operator has registered, by name. A definition can only refer to them. */
public record ProgramRegistry(Map<String, ExternalProgram> finders, Map<String, ExternalProgram> extractors) {
    public static final ProgramRegistry EMPTY = new ProgramRegistry(Map.of(), Map.of());

    /** An extractor argument that is replaced by the path of the local file. */
    private static final String FILE_ARGUMENT = "{file}";

    /** Throws if {@code feed} names a program that is not registered. */
    public void requireRegistered(Feed feed) {
        feed.finder().ifPresent(this::getFinder);
        feed.extract().ifPresent(this::getExtractor);
    }

    /** Runs the finder of {@code table}, and returns the paths that it prints, relative to the landing root. */
    public List<String> runFinder(Table table, LandingArea landing, Path scratch) {
        Feed feed = table.findFeed().orElseThrow();
        Path output = scratch.resolve("found-" + UUID.randomUUID());
        try {
            getFinder(feed.finder().orElseThrow())
                    .run(
                            builder -> {
                                builder.environment().put("FRESHET_TABLE", table.name());
                                builder.environment().put("FRESHET_FILES", feed.files());
                                builder.environment().put("FRESHET_LANDING", landing.toString());
                                return builder.directory(
                                        landing.getDirectory().orElse(scratch).toFile());
                            },
                            output,
                            ErrorCode.SERVICE_UNAVAILABLE);
            String root = landing.toString().replaceFirst("/?$", "/");
            return new String(Files.readAllBytes(output), StandardCharsets.UTF_8)
                    .lines()
                    .map(line -> removePrefix(removePrefix(line, root), "./"))
                    .distinct()
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            FileUtils.deleteQuietly(output.toFile());
        }
    }

    /** Returns {@code tempFile} with the output of the table's extractor, or {@code local} if it has no extractor. */
    public Path runExtractor(Table table, String path, Path local, Path tempFile) {
        Optional<ExternalProgram> extractor =
                table.findFeed().orElseThrow().extract().map(this::getExtractor);
        if (extractor.isEmpty()) {
            return local;
        }
        extractor
                .get()
                .run(
                        builder -> {
                            builder.environment().put("FRESHET_TABLE", table.name());
                            builder.environment().put("FRESHET_PATH", path);
                            builder.command()
                                    .replaceAll(
                                            argument -> argument.equals(FILE_ARGUMENT) ? local.toString() : argument);
                            return builder.redirectInput(local.toFile());
                        },
                        tempFile,
                        ErrorCode.BAD_FILE);
        return tempFile;
    }

    private ExternalProgram getFinder(String name) {
        return getRegistered(finders, name, "freshet.finders");
    }

    private ExternalProgram getExtractor(String name) {
        return getRegistered(extractors, name, "freshet.extractors");
    }

    private static ExternalProgram getRegistered(Map<String, ExternalProgram> programs, String name, String setting) {
        return Optional.ofNullable(programs.get(name))
                .orElseThrow(() -> new FreshetException(
                        ErrorCode.BAD_CONFIGURATION,
                        "No program '" + name + "' is registered; the operator sets " + setting + "." + name
                                + ".command." + SpellingSuggestions.formatSuggestion(name, programs.keySet())));
    }

    private static String removePrefix(String text, String prefix) {
        return text.startsWith(prefix) ? text.substring(prefix.length()) : text;
    }
}
