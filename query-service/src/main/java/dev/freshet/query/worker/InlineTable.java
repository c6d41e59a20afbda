package dev.freshet.query.worker;

import com.google.common.base.Splitter;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.schema.Column;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table whose rows are sent with a request. Each value is null, or the text of a value of its column's type. */
public record InlineTable(
        String name, List<String> columnNames, List<String> columnTypes, List<List<@Nullable String>> rows)
        implements Serializable {
    public static InlineTable of(String name, List<Column> columns, Stream<? extends List<?>> rows) {
        return new InlineTable(
                name,
                columns.stream().map(Column::name).toList(),
                columns.stream().map(Column::type).toList(),
                rows.map(InlineTable::toTexts).toList());
    }

    /** {@code declaration} has the form {@code "a BIGINT, b VARCHAR"}. */
    public static InlineTable of(String name, String declaration, Stream<? extends List<?>> rows) {
        return of(
                name,
                Splitter.on(", ")
                        .splitToStream(declaration)
                        .map(column -> column.split(" ", 2))
                        .map(parts -> new Column(0, parts[0], parts[1]))
                        .toList(),
                rows);
    }

    void createIn(SqlSession session) {
        List<Column> columns = IntStream.range(0, columnNames.size())
                .mapToObj(i -> new Column(i + 1, columnNames.get(i), columnTypes.get(i)))
                .toList();
        session.createView(name, session.createTempTable(columns, rows.stream()));
    }

    private static List<@Nullable String> toTexts(List<?> row) {
        List<@Nullable String> texts = new ArrayList<>(row.size());
        row.forEach(value -> texts.add(Objects.toString(value, null)));
        return texts;
    }
}
