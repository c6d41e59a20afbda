package dev.freshet.definitions.yaml;

import dev.freshet.analyzer.library.MacroFileParser;
import dev.freshet.model.catalog.DefinitionProblem;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The text that defines one table, one view or some macros, in YAML, JSON or SQL.
 *
 * @param path the location that error messages give
 */
public record DefinitionFile(String table, String path, String text) {
    /** The maximum length of a definition, in characters. */
    public static final int MAX_LENGTH = 256 * 1024;

    /** How SQL starts and YAML does not. Stored and posted definitions have no file name that tells their language. */
    private static final Pattern SQL_START = Pattern.compile(
            "\\s*+(?:/\\*|--(?!-(?:\\s|$))|\\(|(?i:select|with|from|create|values|pivot|unpivot)\\b(?!\\s*:))");

    /** A definition that has no file, at the default path for {@code table}. */
    public static DefinitionFile of(String table, String text) {
        return new DefinitionFile(
                table.toLowerCase(Locale.ROOT), "tables/" + table + (isSql(text) ? ".sql" : ".yaml"), text);
    }

    /** The definitions in the body of a request. Throws {@code bad_request} if there is no map, or a name occurs twice. */
    public static List<DefinitionFile> listOf(@Nullable Map<String, @Nullable String> textsByName) {
        if (textsByName == null) {
            throw new FreshetException(ErrorCode.BAD_REQUEST, "The body must be {\"tables\": {NAME: YAML, ..}}.");
        }
        Map<String, DefinitionFile> files = new TreeMap<>();
        textsByName.forEach((name, text) -> {
            DefinitionFile file = of(name, Objects.requireNonNullElse(text, ""));
            if (files.put(file.table(), file) != null) {
                throw new FreshetException(
                        ErrorCode.BAD_REQUEST,
                        "The table '" + file.table() + "' is given twice; letter case is ignored.");
            }
        });
        return List.copyOf(files.values());
    }

    static boolean isSql(String text) {
        return SQL_START.matcher(text).lookingAt();
    }

    /** Whether it holds {@code CREATE MACRO} statements. */
    public boolean isMacroFile() {
        return isSql(text) && MacroFileParser.startsWithCreate(text);
    }

    public DefinitionProblem createProblem(int line, String message) {
        return new DefinitionProblem(table, path, Math.max(1, line), message);
    }
}
