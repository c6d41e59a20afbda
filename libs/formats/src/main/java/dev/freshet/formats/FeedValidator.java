package dev.freshet.formats;

import com.google.re2j.PatternSyntaxException;
import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlSession;
import dev.freshet.formats.conversion.FieldQuery;
import dev.freshet.formats.conversion.LinePattern;
import dev.freshet.formats.conversion.TimeConverter;
import dev.freshet.formats.parser.KeyPath;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.definition.FeedColumn;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds the errors in a raw table's definition that would fail every file or misread one. */
public final class FeedValidator {
    private static final String RE2_SYNTAX = ". The syntax is RE2's, which has no lookaround or back-reference.";

    /** One record that has no field. */
    private static final FieldQuery EMPTY_RECORD = new FieldQuery(
            "SELECT 0::BIGINT AS " + FieldQuery.FILE_INDEX + ", 0::BIGINT AS " + FieldQuery.LINE + ", '' AS "
                    + FieldQuery.TEXT,
            Map.of(),
            Map.of(),
            List.of());

    private final SqlSession session;
    private final Map<String, String> errors = new LinkedHashMap<>();

    private FeedValidator(SqlSession session) {
        this.session = session;
    }

    /** Returns an error message for each invalid key. */
    public static Map<String, String> validate(SqlSession session, RawTable table) {
        FeedValidator validator = new FeedValidator(session);
        Feed feed = table.feed();
        for (FeedColumn column : feed.columns()) {
            String key = "columns." + column.name();
            column.formats()
                    .forEach(format -> validator.runCheck(key + ".format", () -> validator.validateTimeFormat(format)));
            if (feed.format() == Feed.FileFormat.JSON || feed.format() == Feed.FileFormat.PARQUET) {
                validator.runCheck(key + ".from", () -> KeyPath.of(column));
            }
        }
        feed.records().ifPresent(path -> validator.runCheck("records", () -> KeyPath.parse(path)));
        feed.csv().footer().ifPresent(footer -> validator.runCheck("csv.footer", () -> validateFooter(footer)));
        if (feed.format() == Feed.FileFormat.LINES) {
            validator.runCheck("pattern", () -> validator.validatePattern(table));
        }
        if (validator.errors.isEmpty() && !table.expressions().isEmpty()) {
            validator.runCheck("columns", () -> validator.validateExpressions(table));
        }
        return validator.errors;
    }

    private void runCheck(String key, Runnable check) {
        try {
            check.run();
        } catch (FreshetException e) {
            errors.putIfAbsent(key, "In `" + key + "`: " + e.getMessage().replaceAll("^[\\w ]+ Error: |\\n.*", ""));
        }
    }

    private void validateTimeFormat(String format) {
        if (!format.contains("%")) {
            return;
        }
        session.queryList("SELECT try_strptime('', " + Sql.quoteString(format) + ")", row -> true);
        String directives = TimeConverter.getDirectives(format);
        boolean hasMonthAndDay =
                directives.contains("j") || (directives.matches(".*[mbBh].*") && directives.contains("d"));
        if (!TimeConverter.hasYear(format) && !hasMonthAndDay) {
            throw createError(
                    "\"" + format + "\" has no date. Give the column `from` and an `expr` that adds one to its text.");
        }
        if (directives.contains("I") && !directives.contains("p")) {
            throw createError("\"" + format + "\" has the 12-hour %I without %p. Add that, or use %H.");
        }
    }

    private static void validateFooter(String footer) {
        try {
            if (com.google.re2j.Pattern.compile(footer).matcher("\0").find()) {
                throw createError("'" + footer + "' matches every line.");
            }
        } catch (PatternSyntaxException e) {
            throw createError(e.getMessage() + RE2_SYNTAX);
        }
    }

    private void validatePattern(RawTable table) {
        String query = LinePattern.of(table.getInputSchema())
                .extractFields(EMPTY_RECORD)
                .query();
        try {
            session.queryList(query, row -> true);
        } catch (FreshetException e) {
            throw createError(e.getMessage() + RE2_SYNTAX);
        }
    }

    private void validateExpressions(RawTable table) {
        FeedFile file = new FeedFile(0, "", Path.of(""), Map.of(), Optional.empty(), Optional.empty(), 0);
        session.queryList(
                "DESCRIBE "
                        + new RowConverter(table, TimeLimits.NONE, List.of(file), EMPTY_RECORD, Optional.empty())
                                .buildValuesQuery(),
                row -> true);
    }

    private static FreshetException createError(String message) {
        return new FreshetException(ErrorCode.INVALID_DEFINITION, message);
    }
}
