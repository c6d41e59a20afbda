package dev.freshet.formats.parser;

import dev.freshet.model.definition.Feed;
import dev.freshet.model.definition.FeedColumn;
import java.util.List;
import java.util.Optional;

/** The columns that a feed reads from the fields of its records. */
public record InputSchema(Feed feed, Optional<String> timeColumn) {
    /** Returns the columns that are read from a field, as opposed to computed or taken from metadata. */
    public List<FeedColumn> getColumns() {
        return feed.columns().stream()
                .filter(column -> column.metadata().isEmpty()
                        && (column.expr().isEmpty() || !column.from().isEmpty()))
                .toList();
    }

    boolean isTimeColumn(FeedColumn column) {
        return timeColumn.filter(column.name()::equalsIgnoreCase).isPresent();
    }

    /** Whether every row needs a value in the column's field. */
    boolean isMandatory(FeedColumn column) {
        return column.expr().isEmpty() && (column.required() || isTimeColumn(column));
    }
}
