package dev.freshet.query.postgres;

import dev.freshet.query.dialect.PostgresColumnType;
import dev.freshet.query.dialect.SqlToken;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A statement with its parameter values, or a cursor. Its query starts when its rows are first needed. Not thread-safe. */
final class Portal {
    private final ParsedStatement parsed;
    private final List<PostgresColumnType> types;
    private final List<@Nullable Object> values;
    private final FormatCodes formats;
    private final boolean isHeld;
    private Optional<RowStream> rows = Optional.empty();

    Portal(ParsedStatement parsed, List<PostgresColumnType> types, List<@Nullable Object> values, FormatCodes formats) {
        this(parsed, types, values, formats, false);
    }

    private Portal(
            ParsedStatement parsed,
            List<PostgresColumnType> types,
            List<@Nullable Object> values,
            FormatCodes formats,
            boolean isHeld) {
        this.isHeld = isHeld;
        this.parsed = parsed;
        this.types = types;
        this.values = values;
        this.formats = formats;
    }

    static Portal withoutParameters(PostgresStatement statement, FormatCodes formats) {
        return new Portal(new ParsedStatement(statement, 0, List.of()), List.of(), List.of(), formats);
    }

    /** Returns the cursor that {@code declare}, which is this portal's statement, creates. */
    Portal toCursor(PostgresStatement.DeclareStatement declare) {
        return new Portal(
                new ParsedStatement(new PostgresStatement.SelectStatement(declare.sql()), 0, List.of()),
                types,
                values,
                declare.isBinary() ? FormatCodes.BINARY : FormatCodes.TEXT,
                declare.isHeld());
    }

    PostgresStatement getStatement() {
        return parsed.getStatement();
    }

    FormatCodes getFormats() {
        return formats;
    }

    /** Whether it is a cursor that outlives its transaction. */
    boolean isHeld() {
        return isHeld;
    }

    /** Returns the rows of a query, SHOW, COPY or cursor, once their header is known. */
    RowStream openRows(SessionQueries queries, SessionSettings settings) {
        if (rows.isEmpty()) {
            rows = Optional.of(startRows(queries, settings));
            parsed.requireUnchangedTypes(rows.get().getHeader());
        }
        queries.setActive(rows);
        return rows.get();
    }

    void close() {
        rows.ifPresent(stream -> stream.cancel("The client closed the portal or cursor."));
    }

    private RowStream startRows(SessionQueries queries, SessionSettings settings) {
        PostgresStatement statement = getStatement();
        if (statement instanceof PostgresStatement.ShowStatement show) {
            return show.name().equals("all")
                    ? RowStream.ofText(
                            List.of("name", "setting"),
                            settings.values().entrySet().stream()
                                    .map(entry -> List.of(entry.getKey(), entry.getValue()))
                                    .toList(),
                            formats)
                    : RowStream.ofText(
                            List.of(SessionSettings.REPORTED.stream()
                                    .filter(show.name()::equalsIgnoreCase)
                                    .findFirst()
                                    .orElse(show.name())),
                            List.of(List.of(settings.get(show.name()))),
                            formats);
        }
        if (statement instanceof PostgresStatement.CopyStatement copy) {
            return queries.start(
                    castParameters(copy.sql()), values, new CopyEncoder(copy.options(), settings.getTimeZone()));
        }
        String sql = ((PostgresStatement.SelectStatement) statement).sql();
        return queries.start(castParameters(sql), values, new DataRowEncoder(formats, settings.getTimeZone()));
    }

    private String castParameters(String sql) {
        return types.isEmpty()
                ? sql
                : SqlToken.castParameters(
                        sql,
                        number -> number < 1
                                ? Optional.empty()
                                : Optional.of(
                                        ParameterDecoder.getCastType(types.get(number - 1), values.get(number - 1))));
    }
}
