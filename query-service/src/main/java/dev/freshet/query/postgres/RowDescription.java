package dev.freshet.query.postgres;

import dev.freshet.engine.Sql;
import dev.freshet.model.schema.Column;
import dev.freshet.query.dialect.PostgresCatalog;
import dev.freshet.query.dialect.PostgresColumnType;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The names and types of a result's columns. */
record RowDescription(List<String> names, List<PostgresColumnType> types) {
    private static final Pattern FUNCTION_CALL =
            Pattern.compile("\"?([a-z_][a-z0-9_]*?)(?:_star)?\"?\\(.*\\)", Pattern.DOTALL);

    /** Names an unaliased function call in {@code sql} after its function, as PostgreSQL does. */
    static RowDescription of(List<Column> columns, String sql) {
        return new RowDescription(
                columns.stream()
                        .map(column -> {
                            Matcher call = FUNCTION_CALL.matcher(column.name());
                            return call.matches() && !sql.contains(Sql.quoteIdentifier(column.name()))
                                    ? PostgresCatalog.restoreFunctionNames(call.group(1))
                                    : column.name();
                        })
                        .toList(),
                columns.stream()
                        .map(column -> PostgresColumnType.fromEngineType(column.type()))
                        .toList());
    }

    static RowDescription ofText(List<String> names) {
        return new RowDescription(
                names, Collections.nCopies(names.size(), PostgresColumnType.fromEngineType("VARCHAR")));
    }

    /** Returns the type ids in an encoded RowDescription. */
    static List<Integer> readTypeOids(byte[] message) {
        FrontendMessage reader = RowStream.wrapMessage(message);
        return reader.readList(() -> {
            reader.readString();
            ByteBuffer attributes = reader.body().slice();
            reader.body().position(reader.body().position() + 18);
            return attributes.getInt(Integer.BYTES + Short.BYTES);
        });
    }

    MessageBuffer encode(FormatCodes formats, MessageBuffer out) {
        out.begin('T').putShort(names.size());
        for (int i = 0; i < names.size(); i++) {
            PostgresColumnType type = types.get(i);
            out.putString(names.get(i))
                    .putInt(0)
                    .putShort(0)
                    .putInt(type.getOid())
                    .putShort(type.getLength())
                    .putInt(type.modifier())
                    .putShort(formats.isBinary(i) ? 1 : 0);
        }
        return out.end();
    }
}
