package dev.freshet.query.postgres;

import dev.freshet.query.dialect.SqlToken;
import dev.freshet.query.postgres.CopyEncoder.CopyFormat;
import dev.freshet.query.postgres.PostgresStatement.CommandKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Splits a client's SQL into statements, and parses those that the session interprets. */
final class StatementParser {
    /** Bounds the memory of the tokens. The validator has a lower limit for each query. */
    private static final int MAX_SQL_LENGTH = 1 << 20;

    private static final Set<String> WRITE_KEYWORDS = Set.of(
            "insert",
            "update",
            "delete",
            "merge",
            "truncate",
            "create",
            "alter",
            "drop",
            "grant",
            "revoke",
            "comment",
            "refresh",
            "vacuum",
            "analyze",
            "reindex",
            "cluster",
            "lock",
            "import",
            "call",
            "do");
    private static final Pattern WRITE_IN_CTE = Pattern.compile("insert|update|delete|merge");

    private final List<SqlToken> tokens;
    private int index;

    private StatementParser(List<SqlToken> tokens) {
        this.tokens = tokens;
    }

    /** Returns a parser for each statement that is not empty, so that an invalid one fails only when it is reached. */
    static List<StatementParser> split(String sql) {
        if (sql.length() > MAX_SQL_LENGTH) {
            throw new PostgresException(
                    PostgresException.LIMIT_EXCEEDED,
                    "The SQL exceeds the limit of " + MAX_SQL_LENGTH + " characters.");
        }
        List<SqlToken> tokens = SqlToken.tokenize(sql);
        List<StatementParser> statements = new ArrayList<>();
        int start = 0;
        for (int end = 0; end <= tokens.size(); end++) {
            if (end == tokens.size() || tokens.get(end).is(";")) {
                if (end > start) {
                    statements.add(new StatementParser(tokens.subList(start, end)));
                }
                start = end + 1;
            }
        }
        return statements;
    }

    int getParameterCount() {
        return tokens.stream()
                .mapToInt(token -> token.getParameterNumber().orElse(0))
                .max()
                .orElse(0);
    }

    PostgresStatement parse() {
        String keyword = next().getValue();
        if (WRITE_KEYWORDS.contains(keyword) || (keyword.equals("with") && hasWriteInCte())) {
            throw createWriteError();
        }
        return switch (keyword) {
            case "begin" -> createCommand(CommandKind.BEGIN, "BEGIN");
            case "start" -> createCommand(CommandKind.BEGIN, "START TRANSACTION");
            case "commit", "end" -> parseTransactionEnd(CommandKind.COMMIT);
            case "rollback", "abort" -> parseTransactionEnd(CommandKind.ROLLBACK);
            case "savepoint" -> parseNamedCommand(CommandKind.SAVEPOINT, "savepoint", "SAVEPOINT");
            case "release" -> parseNamedCommand(CommandKind.RELEASE, "savepoint", "RELEASE");
            case "close" -> parseNamedCommand(CommandKind.CLOSE, "cursor", "CLOSE CURSOR");
            case "deallocate" -> parseNamedCommand(CommandKind.DEALLOCATE, "prepare", "DEALLOCATE");
            case "discard" ->
                accept("all")
                        ? createCommand(CommandKind.DISCARD_ALL, "DISCARD ALL")
                        : createCommand(CommandKind.NO_EFFECT, "DISCARD");
            case "unlisten" -> createCommand(CommandKind.NO_EFFECT, "UNLISTEN");
            case "reset" ->
                accept("all")
                        ? createCommand(CommandKind.RESET_ALL, "RESET")
                        : new PostgresStatement.SetStatement(parseSettingName(), Optional.empty(), false, "RESET");
            case "set" -> parseSet();
            case "show" ->
                tokens.get(tokens.size() - 1).is("tables")
                        ? new PostgresStatement.SelectStatement("SHOW TABLES")
                        : new PostgresStatement.ShowStatement(parseSettingName());
            case "declare" -> parseDeclare();
            case "fetch", "move" -> parseFetch(keyword.equals("move"));
            case "copy" -> parseCopy();
            case "prepare", "execute", "listen", "notify" ->
                throw createUnsupportedError(keyword.toUpperCase(Locale.ROOT));
            default -> new PostgresStatement.SelectStatement(SqlToken.join(tokens));
        };
    }

    private boolean hasWriteInCte() {
        return IntStream.range(2, tokens.size())
                .anyMatch(i -> tokens.get(i - 2).is("as")
                        && tokens.get(i - 1).is("(")
                        && WRITE_IN_CTE.matcher(tokens.get(i).getValue()).matches());
    }

    private PostgresStatement parseTransactionEnd(CommandKind kind) {
        boolean unused = accept("work") || accept("transaction");
        if (kind == CommandKind.ROLLBACK && accept("to")) {
            return parseNamedCommand(CommandKind.ROLLBACK_TO, "savepoint", "ROLLBACK");
        }
        return requireEnd(createCommand(kind, kind.name()));
    }

    private PostgresStatement parseNamedCommand(CommandKind kind, String optionalKeyword, String tag) {
        accept(optionalKeyword);
        return requireEnd(
                accept("all")
                        ? createCommand(kind, tag + " ALL")
                        : new PostgresStatement.SessionCommand(kind, Optional.of(next().getValue()), tag));
    }

    private PostgresStatement parseSet() {
        boolean isLocal = accept("local");
        accept("session");
        // Every transaction is read-only and reads one snapshot, which satisfies every isolation level.
        if (accept("characteristics") || accept("transaction")) {
            return createCommand(CommandKind.NO_EFFECT, "SET");
        }
        String name = parseSettingName();
        boolean unused = accept("to") || accept("=");
        if (accept("default") || accept("local")) {
            return requireEnd(new PostgresStatement.SetStatement(name, Optional.empty(), isLocal, "SET"));
        }
        StringBuilder value = new StringBuilder();
        do {
            SqlToken token = next();
            value.append(
                    token.is(",")
                            ? ", "
                            : token.isString() || token.isQuotedIdentifier() ? token.getValue() : token.getText());
        } while (index < tokens.size());
        return new PostgresStatement.SetStatement(name, Optional.of(value.toString()), isLocal, "SET");
    }

    private String parseSettingName() {
        if (accept("time", "zone")) {
            return "timezone";
        }
        if (accept("transaction", "isolation", "level")) {
            return "transaction_isolation";
        }
        if (accept("names")) {
            return "client_encoding";
        }
        StringJoiner name = new StringJoiner(".");
        do {
            name.add(next().getValue().toLowerCase(Locale.ROOT));
        } while (accept("."));
        return name.toString();
    }

    private PostgresStatement parseDeclare() {
        String name = next().getValue();
        boolean isBinary = false;
        boolean isHeld = false;
        while (!accept("for")) {
            isHeld |= accept("with");
            isBinary |= next().is("binary");
        }
        return new PostgresStatement.DeclareStatement(
                name, SqlToken.join(tokens.subList(index, tokens.size())), isBinary, isHeld);
    }

    private PostgresStatement parseFetch(boolean isMove) {
        boolean unusedDirection = accept("forward") || accept("next");
        long rowCount = accept("all")
                ? Long.MAX_VALUE
                : SqlToken.getAt(tokens, index).getText().matches("\\d{1,18}") ? Long.parseLong(next().getText()) : 1;
        boolean unusedPreposition = accept("from") || accept("in");
        String cursor = next().getValue();
        if (index < tokens.size()) {
            throw createUnsupportedError("Moving a cursor other than forward");
        }
        return new PostgresStatement.FetchStatement(cursor, rowCount, isMove);
    }

    private PostgresStatement parseCopy() {
        int start = index;
        while (index < tokens.size() && !Stream.of("(", "to", "from").anyMatch(tokens.get(index)::is)) {
            index++;
        }
        String table = SqlToken.join(tokens.subList(start, index));
        String parenthesized = "*";
        if (accept("(")) {
            int end = SqlToken.findMatchingParenthesis(tokens, index - 1);
            parenthesized = SqlToken.join(tokens.subList(index, Math.max(index, end)));
            index = end < 0 ? tokens.size() : end + 1;
        }
        if (next().is("from")) {
            throw createWriteError();
        }
        if (!accept("stdout")) {
            throw createUnsupportedError("COPY to anything but STDOUT");
        }
        return new PostgresStatement.CopyStatement(
                table.isEmpty() ? parenthesized : "SELECT " + parenthesized + " FROM " + table, parseCopyOptions());
    }

    private CopyEncoder.CopyOptions parseCopyOptions() {
        CopyFormat format = CopyFormat.TEXT;
        boolean hasHeader = false;
        Map<String, String> strings = new HashMap<>();
        while (index < tokens.size()) {
            String option = next().getValue();
            switch (option) {
                case "with", "(", ")", ",", "format" -> {}
                case "text", "csv", "binary" -> format = CopyFormat.valueOf(option.toUpperCase(Locale.ROOT));
                case "header" -> hasHeader = accept("true") || accept("on") || !(accept("false") || accept("off"));
                case "delimiter", "null" -> {
                    accept("as");
                    SqlToken value = next();
                    strings.put(option, value.is("E'\\t'") ? "\t" : value.getValue());
                }
                default -> throw createUnsupportedError("The COPY option '" + option + "'");
            }
        }
        String delimiter = strings.getOrDefault("delimiter", format == CopyFormat.CSV ? "," : "\t");
        if (!delimiter.matches("[\\p{Punct} \\t&&[^\"\\\\.]]")) {
            throw createUnsupportedError("The COPY delimiter '" + delimiter + "'");
        }
        return new CopyEncoder.CopyOptions(
                format,
                hasHeader,
                delimiter.charAt(0),
                strings.getOrDefault("null", format == CopyFormat.CSV ? "" : "\\N"));
    }

    /** Consumes {@code keywords} if the next tokens are all of them. */
    private boolean accept(String... keywords) {
        boolean matches = IntStream.range(0, keywords.length)
                .allMatch(i -> SqlToken.getAt(tokens, index + i).is(keywords[i]));
        index += matches ? keywords.length : 0;
        return matches;
    }

    private SqlToken next() {
        if (index >= tokens.size()) {
            throw new PostgresException(PostgresException.SYNTAX_ERROR, "Syntax error at the end of the statement.");
        }
        return tokens.get(index++);
    }

    private PostgresStatement requireEnd(PostgresStatement statement) {
        if (index < tokens.size()) {
            throw new PostgresException(PostgresException.SYNTAX_ERROR, "Syntax error at '" + next().getText() + "'.");
        }
        return statement;
    }

    private static PostgresStatement createCommand(CommandKind kind, String tag) {
        return new PostgresStatement.SessionCommand(kind, Optional.empty(), tag);
    }

    private static PostgresException createUnsupportedError(String feature) {
        return new PostgresException(PostgresException.FEATURE_NOT_SUPPORTED, feature + " is not supported.");
    }

    private static PostgresException createWriteError() {
        return new PostgresException(
                PostgresException.READ_ONLY_TRANSACTION,
                "Freshet is read-only over SQL. To change rows, land, correct or retract a file. To create or change a table, edit its definition and apply it.");
    }
}
