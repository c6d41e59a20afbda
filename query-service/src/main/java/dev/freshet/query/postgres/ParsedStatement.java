package dev.freshet.query.postgres;

import dev.freshet.query.dialect.PostgresColumnType;
import dev.freshet.query.dialect.PostgresType;
import dev.freshet.query.dialect.SqlToken;
import io.vertx.core.buffer.Buffer;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** A statement after Parse. Its description is computed when it is first needed. Not thread-safe. */
final class ParsedStatement {
    private static final int MAX_PARAMETERS = 65_535;

    /** PostgreSQL's pseudo-type for a parameter whose type the server infers, like 0. */
    private static final int UNKNOWN_OID = 705;

    /** {@code rowDescription} is an encoded message. */
    record StatementDescription(List<PostgresColumnType> parameterTypes, Buffer rowDescription) {}

    private final PostgresStatement statement;
    private final int sqlLength;

    /** An element is empty if the client left the type to the server. */
    private final List<Optional<PostgresColumnType>> declaredTypes;

    private Optional<StatementDescription> description = Optional.empty();

    ParsedStatement(PostgresStatement statement, int sqlLength, List<Optional<PostgresColumnType>> declaredTypes) {
        this.statement = statement;
        this.sqlLength = sqlLength;
        this.declaredTypes = declaredTypes;
    }

    static ParsedStatement parse(String sql, List<Integer> typeOids) {
        List<StatementParser> parsers = StatementParser.split(sql);
        if (parsers.size() > 1) {
            throw new PostgresException(
                    PostgresException.SYNTAX_ERROR,
                    "A prepared statement cannot contain " + parsers.size() + " statements.");
        }
        if (parsers.isEmpty()) {
            return new ParsedStatement(new PostgresStatement.EmptyStatement(), 0, List.of());
        }
        int parameterCount = Math.max(typeOids.size(), parsers.get(0).getParameterCount());
        if (parameterCount > MAX_PARAMETERS) {
            throw new PostgresException(
                    PostgresException.LIMIT_EXCEEDED, "A statement may have " + MAX_PARAMETERS + " parameters.");
        }
        return new ParsedStatement(
                parsers.get(0).parse(),
                sql.length(),
                IntStream.range(0, parameterCount)
                        .mapToObj(i -> findType(
                                i < typeOids.size() && typeOids.get(i) != 0
                                        ? typeOids.get(i)
                                        : findOidArrayCast(sql, i + 1)))
                        .toList());
    }

    PostgresStatement getStatement() {
        return statement;
    }

    int getSqlLength() {
        return sqlLength;
    }

    /** Returns the declared types, and infers the others. */
    List<PostgresColumnType> getParameterTypes(SessionQueries queries) {
        return IntStream.range(0, declaredTypes.size())
                .mapToObj(i -> declaredTypes
                        .get(i)
                        .or(() -> describe(queries)
                                .map(StatementDescription::parameterTypes)
                                .filter(types -> i < types.size())
                                .map(types -> types.get(i)))
                        .orElseGet(() -> PostgresColumnType.fromEngineType("VARCHAR")))
                .toList();
    }

    /** Returns empty unless the statement contains a query. */
    Optional<StatementDescription> describe(SessionQueries queries) {
        if (description.isEmpty()) {
            Optional<String> query = statement instanceof PostgresStatement.SelectStatement select
                    ? Optional.of(select.sql())
                    : statement instanceof PostgresStatement.DeclareStatement declare
                            ? Optional.of(declare.sql())
                            : Optional.empty();
            description = query.map(sql -> queries.describe(SqlToken.castParameters(
                    sql,
                    number -> number < 1
                            ? Optional.empty()
                            : declaredTypes.get(number - 1).map(PostgresColumnType::toEngineType))));
        }
        return description;
    }

    /** Throws if a client that decodes by the earlier description would misread rows of {@code rowDescription}. */
    void requireUnchangedTypes(byte[] rowDescription) {
        if (description.isPresent()
                && !RowDescription.readTypeOids(
                                description.get().rowDescription().getBytes())
                        .equals(RowDescription.readTypeOids(rowDescription))) {
            description = Optional.empty();
            // Drivers recognize this text, and prepare the statement again.
            throw new PostgresException(
                    PostgresException.FEATURE_NOT_SUPPORTED, "cached plan must not change result type");
        }
    }

    /** The engine reads {@code oid} as BIGINT, but asyncpg can send only {@code oid[]} before it has looked up array types. */
    private static int findOidArrayCast(String sql, int number) {
        return sql.contains("$" + number + "::oid[]") ? PostgresType.OID.getArrayOid() : 0;
    }

    private static Optional<PostgresColumnType> findType(int oid) {
        if (oid == 0 || oid == UNKNOWN_OID) {
            return Optional.empty();
        }
        return Optional.of(PostgresColumnType.findByOid(oid)
                .orElseThrow(() -> new PostgresException(
                        PostgresException.FEATURE_NOT_SUPPORTED,
                        "The parameter type with OID " + oid + " is not supported.")));
    }
}
