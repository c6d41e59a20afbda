package dev.freshet.analyzer.parse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlEngine;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.util.List;
import java.util.Locale;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Parses a statement with the engine, without binding or running it. Thread-safe. */
public final class SqlParser {
    /** The maximum length of a statement, in characters. */
    public static final int MAX_LENGTH = 250_000;

    /** The maximum nesting depth of brackets. */
    public static final int MAX_BRACKET_DEPTH = 64;

    /** Text of up to this many characters cannot nest deep enough to fill an ordinary thread's stack. */
    private static final int MAX_LENGTH_ON_CALLER_STACK = 1_000;

    private static final long DEEP_STACK_BYTES = 512L << 20;
    private static final ObjectMapper JSON = new ObjectMapper();

    private final SqlEngine engine;

    public SqlParser(SqlEngine engine) {
        this.engine = engine;
    }

    /** The tree of the one query in the text. */
    public ParseNode parse(SqlText sql) {
        return parse("", sql, "");
    }

    /** As {@link #parse(SqlText)}, for text that is a query only with something before and after it. */
    public ParseNode parse(String prefix, SqlText sql, String suffix) {
        validateSize(sql);
        String statement = prefix + sql.text() + suffix;
        ParseNode result = statement.length() > MAX_LENGTH_ON_CALLER_STACK
                ? serializeOnDeepStack(statement)
                : serialize(statement);
        if (result.getFlag("error")) {
            if (result.getText("error_type").equals("not implemented")) {
                throw new FreshetException(ErrorCode.SQL_NOT_ALLOWED, describeUnsupportedStatement(sql));
            }
            throw sql.createError(
                    ErrorCode.INVALID_SQL,
                    "The SQL does not parse: " + result.getText("error_message"),
                    result.hasField("position")
                            ? OptionalInt.of(Integer.parseInt(result.getText("position")) - prefix.length())
                            : OptionalInt.empty());
        }
        List<ParseNode> statements = result.getList("statements");
        if (statements.size() != 1) {
            throw new FreshetException(
                    statements.isEmpty() ? ErrorCode.INVALID_SQL : ErrorCode.SQL_NOT_ALLOWED,
                    "The SQL must be exactly one statement, and is " + statements.size() + ".");
        }
        return statements.get(0).getField("node");
    }

    /**
     * The engine recurses once for each table in a FROM list, without a limit, and running out of stack there kills the
     * process. A stack takes memory only as far as it is used.
     */
    private ParseNode serializeOnDeepStack(String sql) {
        try {
            return CompletableFuture.supplyAsync(
                            () -> serialize(sql),
                            task -> new Thread(null, task, "sql-parser", DEEP_STACK_BYTES).start())
                    .join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof FreshetException failure ? failure : e;
        }
    }

    private ParseNode serialize(String sql) {
        try (SqlSession session = engine.openSession()) {
            String json = session.queryOne(
                    "SELECT json_serialize_sql(" + Sql.quoteString(sql) + ", skip_null := true)::VARCHAR",
                    row -> row.getString(1));
            return new ParseNode(JSON.readTree(json));
        } catch (StreamConstraintsException e) {
            throw new FreshetException(
                    ErrorCode.LIMIT_EXCEEDED, "The SQL nests or chains more than about 300 operations.", e);
        } catch (JsonProcessingException e) {
            throw new FreshetException(ErrorCode.INVALID_SQL, "The SQL holds a value that cannot be read.", e);
        }
    }

    /** The engine reports every statement but a SELECT alike, and a PIVOT without IN is several statements to it. */
    private static String describeUnsupportedStatement(SqlText sql) {
        List<String> words = sql.streamCodeTokens()
                .map(token -> token.group().toUpperCase(Locale.ROOT))
                .toList();
        String first = words.isEmpty() ? "" : words.get(0);
        String advice = switch (first) {
            case "INSERT", "UPDATE", "DELETE", "MERGE", "TRUNCATE" ->
                " Rows change only through a table's sources: add, correct or retract a file.";
            case "COPY", "EXPORT" ->
                " To export rows, use `freshet sql --format csv` or `--format parquet`. To load a file, define a raw table.";
            case "CREATE", "ALTER", "DROP" ->
                " Tables, views and macros are defined by the files in tables/, and removed with `freshet drop`.";
            default -> "";
        };
        if (advice.isEmpty() && (words.contains("PIVOT") || words.contains("PIVOT_WIDER"))) {
            return "A PIVOT must list its values, as in PIVOT t ON k IN ('a', 'b') USING sum(v).";
        }
        return "Only one query that reads is allowed" + (advice.isEmpty() ? "." : ", not " + first + "." + advice);
    }

    private static void validateSize(SqlText sql) {
        if (sql.text().length() > MAX_LENGTH) {
            throw new FreshetException(
                    ErrorCode.LIMIT_EXCEEDED, "The SQL is longer than the limit of " + MAX_LENGTH + " characters.");
        }
        if (sql.text().indexOf('\0') >= 0) {
            throw new FreshetException(ErrorCode.INVALID_SQL, "The SQL holds a NUL character.");
        }
        int depth = 0;
        for (String token : sql.streamTokens().map(each -> each.group()).toList()) {
            depth += "([{".contains(token) ? 1 : ")]}".contains(token) ? -1 : 0;
            if (depth > MAX_BRACKET_DEPTH) {
                throw new FreshetException(
                        ErrorCode.LIMIT_EXCEEDED,
                        "The SQL nests brackets deeper than the limit of " + MAX_BRACKET_DEPTH + ".");
            }
        }
    }
}
