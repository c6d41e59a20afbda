package dev.freshet.analyzer.library;

import dev.freshet.analyzer.parse.SqlText;
import dev.freshet.analyzer.syntax.SqlIdentifiers;
import dev.freshet.model.catalog.MacroDefinition;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.IntPredicate;
import java.util.regex.MatchResult;

/** Parses a file of {@code CREATE MACRO} statements. It splits them into their parts, and does not parse the bodies. */
public final class MacroFileParser {
    private static final String SYNTAX =
            "Write CREATE MACRO name(parameter, ..) AS expression; or CREATE MACRO name(parameter, ..) AS TABLE query;";

    private final String file;
    private final SqlText text;
    private final List<MatchResult> tokens;
    private int index;

    private MacroFileParser(String file, String text) {
        this.file = file;
        this.text = new SqlText(text);
        this.tokens = this.text.streamCodeTokens().toList();
    }

    /** Whether the first statement of {@code text} starts with CREATE. */
    public static boolean startsWithCreate(String text) {
        return new SqlText(text)
                .streamCodeTokens()
                .findFirst()
                .filter(token -> token.group().equalsIgnoreCase("create"))
                .isPresent();
    }

    /** Throws {@code invalid_sql}, with the line and column, for anything but {@code CREATE MACRO} statements. */
    public static List<MacroDefinition> parse(String file, String text) {
        MacroFileParser parser = new MacroFileParser(file, text);
        List<MacroDefinition> macros = new ArrayList<>();
        while (parser.index < parser.tokens.size()) {
            if (!parser.accept(";")) {
                macros.add(parser.parseMacro());
            }
        }
        return List.copyOf(macros);
    }

    private MacroDefinition parseMacro() {
        expect("create");
        if (accept("or")) {
            expect("replace");
        }
        if (isAt(index, "view") || isAt(index, "table")) {
            throw createError(
                    "A table or view is defined by a file that holds only its query, without CREATE. For a view, start the file with /*--- view: true ---*/.");
        }
        if (!accept("function")) {
            expect("macro");
        }
        String name = parseIdentifier();
        List<MacroDefinition.MacroParameter> parameters = new ArrayList<>();
        expect("(");
        while (!accept(")")) {
            if (!parameters.isEmpty()) {
                expect(",");
            }
            MacroDefinition.MacroParameter parameter = parseParameter();
            if (parameters.stream().anyMatch(other -> other.name().equals(parameter.name()))) {
                throw createError("The macro " + name + "() has two parameters named '" + parameter.name() + "'.");
            }
            parameters.add(parameter);
        }
        expect("as");
        boolean returnsTable = accept("table");
        int start = index < tokens.size() ? tokens.get(index).start() : 0;
        // A semicolon that no statement follows belongs to the GROUP BY of EMF-SQL.
        String body = readUntil(i -> isAt(i, "create")
                        || (isAt(i, ";")
                                && (!returnsTable
                                        || i + 1 == tokens.size()
                                        || isAt(i + 1, "create")
                                        || isAt(i + 1, ";"))))
                .orElseThrow(() -> createError("The macro " + name + "() has no body. " + SYNTAX));
        if (index < tokens.size()) {
            expect(";");
        }
        int line = (int) text.text()
                        .substring(0, start)
                        .chars()
                        .filter(letter -> letter == '\n')
                        .count()
                + 1;
        return new MacroDefinition(name, file, line, List.copyOf(parameters), returnsTable, body);
    }

    private MacroDefinition.MacroParameter parseParameter() {
        String name = parseIdentifier();
        Optional<String> type = readUntil(i -> isAt(i, ",") || isAt(i, ")") || isAt(i, ":"));
        if (!accept(":")) {
            return new MacroDefinition.MacroParameter(name, type, Optional.empty());
        }
        expect("=");
        return new MacroDefinition.MacroParameter(
                name,
                type,
                Optional.of(readUntil(i -> isAt(i, ",") || isAt(i, ")"))
                        .orElseThrow(() -> createError("The default value of '" + name + "' is missing."))));
    }

    private String parseIdentifier() {
        if (index == tokens.size() || !tokens.get(index).group().matches("[A-Za-z_]\\w*|\"\\w+\"")) {
            throw createError("Expected a name of letters, digits and _. " + SYNTAX);
        }
        return SqlIdentifiers.foldCase(tokens.get(index++).group().replace("\"", ""));
    }

    /** Consumes the text up to the first token outside brackets whose index {@code isEnd} accepts; empty if there is none before it. */
    private Optional<String> readUntil(IntPredicate isEnd) {
        int first = index;
        for (int depth = 0; index < tokens.size() && (depth > 0 || !isEnd.test(index)); index++) {
            String token = tokens.get(index).group();
            depth += "([{".contains(token) ? 1 : ")]}".contains(token) ? -1 : 0;
            if (depth < 0) {
                throw createError("This bracket closes none.");
            }
        }
        return first == index
                ? Optional.empty()
                : Optional.of(text.text()
                        .substring(
                                tokens.get(first).start(), tokens.get(index - 1).end()));
    }

    private boolean isAt(int position, String word) {
        return position < tokens.size() && tokens.get(position).group().equalsIgnoreCase(word);
    }

    private boolean accept(String word) {
        boolean isPresent = isAt(index, word);
        index += isPresent ? 1 : 0;
        return isPresent;
    }

    private void expect(String word) {
        if (!accept(word)) {
            throw createError("Expected '" + word.toUpperCase(Locale.ROOT) + "'. " + SYNTAX);
        }
    }

    private FreshetException createError(String message) {
        int position = tokens.get(Math.min(index, tokens.size() - 1)).start();
        return text.createError(
                ErrorCode.INVALID_SQL,
                message,
                OptionalInt.of(text.text().substring(0, position).getBytes(StandardCharsets.UTF_8).length));
    }
}
