package dev.freshet.engine.parquet;

import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlType;
import dev.freshet.model.schema.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;

/**
 * A column or a part of one, with its Parquet field id. Readers that match by id need one on every part of a list, a
 * struct or a map. The ids of the parts follow from the column's id and their position in its type.
 *
 * @param type its SQL type, as the engine writes it
 * @param children a list's element, a struct's fields, or a map's key and value
 */
public record ParquetField(int id, String name, String type, Shape shape, List<ParquetField> children) {
    /** {@code LEAF} is any type whose parts, if it has some, cannot be given ids. */
    public enum Shape {
        LEAF,
        LIST,
        STRUCT,
        MAP
    }

    private static final int IDS_PER_COLUMN = 1000;
    private static final String FIELD_ID_KEY = "__duckdb_field_id";

    public static ParquetField of(Column column) {
        AtomicInteger parts = new AtomicInteger();
        IntSupplier ids = () -> Column.FILE_ID.id() + column.id() * IDS_PER_COLUMN + parts.getAndIncrement();
        ParquetField field = parse(column.id(), column.name(), SqlType.parse(column.type()), ids);
        return parts.get() <= IDS_PER_COLUMN ? field : createLeaf(column.id(), column.name(), column.type());
    }

    /** Its id, and those of its parts in brackets. */
    String formatIds() {
        return id + (children.isEmpty() ? "" : "(" + Sql.join(children, ParquetField::formatIds) + ")");
    }

    /** Its entry in the {@code FIELD_IDS} of a {@code COPY}. */
    String formatFieldIdsEntry() {
        return Sql.quoteIdentifier(name) + ": "
                + (children.isEmpty()
                        ? id
                        : "{" + FIELD_ID_KEY + ": " + id + ", " + Sql.join(children, ParquetField::formatFieldIdsEntry)
                                + "}");
    }

    private static ParquetField parse(int id, String name, SqlType type, IntSupplier ids) {
        Shape shape = switch (type.kind()) {
            case LIST -> Shape.LIST;
            case MAP -> Shape.MAP;
            case STRUCT -> Shape.STRUCT;
            default -> Shape.LEAF;
        };
        if (shape == Shape.LEAF) {
            return createLeaf(id, name, type.sql());
        }
        List<ParquetField> children = new ArrayList<>();
        for (SqlType.Member member : type.members()) {
            if (member.name().isEmpty() || member.name().equalsIgnoreCase(FIELD_ID_KEY)) {
                return createLeaf(id, name, type.sql());
            }
            children.add(parse(ids.getAsInt(), member.name(), member.type(), ids));
        }
        return new ParquetField(id, name, type.sql(), shape, List.copyOf(children));
    }

    private static ParquetField createLeaf(int id, String name, String type) {
        return new ParquetField(id, name, type, Shape.LEAF, List.of());
    }
}
