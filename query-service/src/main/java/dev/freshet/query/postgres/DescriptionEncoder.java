package dev.freshet.query.postgres;

import dev.freshet.engine.EngineException;
import dev.freshet.engine.result.BoundQuery;
import dev.freshet.model.schema.Column;
import dev.freshet.query.dialect.PostgresColumnType;
import dev.freshet.query.dialect.SqlToken;
import dev.freshet.query.encoding.ResultEncoder;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Describes a query without running it, as a ParameterDescription and a RowDescription. The engine infers the type of a
 * parameter only where it is compared or cast. For any other, as in {@code octets + $1}, candidate types are tried.
 */
record DescriptionEncoder(boolean isExplain) implements ResultEncoder {
    private static final String UNRESOLVED = "INVALID";
    private static final List<String> CANDIDATE_TYPES =
            List.of("VARCHAR", "BIGINT", "TIMESTAMP", "INTERVAL", "VARCHAR[]", "BIGINT[]", "TIMESTAMP[]");

    @Override
    public void write(BoundQuery query, OutputStream out) {
        BoundQuery typed = query;
        List<String> types = query.getParameterTypes();
        List<PostgresColumnType> resolved = new ArrayList<>();
        for (int index = 0; index < types.size(); index++) {
            boolean isResolved = !types.get(index).equals(UNRESOLVED);
            PostgresColumnType type =
                    PostgresColumnType.fromEngineType(isResolved ? types.get(index) : inferType(typed, index));
            resolved.add(type);
            typed = castParameter(typed, index, type.toEngineType());
            types = isResolved ? types : typed.getParameterTypes();
        }
        MessageBuffer buffer = new MessageBuffer().begin('t').putShort(resolved.size());
        resolved.forEach(type -> buffer.putInt(type.getOid()));
        RowDescription description =
                isExplain ? RowDescription.ofText(List.of("plan")) : RowDescription.of(typed.describe(), query.sql());
        try {
            description.encode(FormatCodes.TEXT, buffer.end()).drainTo(out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Prefers DOUBLE, which also accepts fractions, to BIGINT if the result's types are the same with either. */
    private static String inferType(BoundQuery query, int index) {
        String type = CANDIDATE_TYPES.stream()
                .filter(candidate -> findResultTypes(query, index, candidate).isPresent())
                .findFirst()
                .orElse("VARCHAR");
        return type.equals("BIGINT")
                        && findResultTypes(query, index, type).equals(findResultTypes(query, index, "DOUBLE"))
                ? "DOUBLE"
                : type;
    }

    /** Returns empty if the query does not bind with that parameter type. */
    private static Optional<List<String>> findResultTypes(BoundQuery query, int index, String type) {
        try {
            return Optional.of(castParameter(query, index, type).describe().stream()
                    .map(Column::type)
                    .toList());
        } catch (EngineException e) {
            if (!e.code().category().isUserError()) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private static BoundQuery castParameter(BoundQuery query, int index, String type) {
        return new BoundQuery(
                query.session(),
                SqlToken.castParameters(query.sql(), number -> Optional.of(type).filter(unused -> number == index + 1)),
                query.parameters());
    }
}
