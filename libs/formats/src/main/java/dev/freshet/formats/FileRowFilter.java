package dev.freshet.formats;

import dev.freshet.engine.Sql;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.FileIds;
import dev.freshet.model.schema.Column;
import java.util.NavigableSet;
import java.util.Optional;

/**
 * Selects the stored rows of some files by their hidden file column.
 *
 * @param paths the path numbers of the files of which every generation matches
 * @param ids the ids of single generations that match
 */
public record FileRowFilter(NavigableSet<Long> paths, NavigableSet<Long> ids) {
    private static final String FILE = Sql.quoteIdentifier(Column.FILE_ID.name());

    /** Whether the statistics of an object allow that it holds matching rows. */
    public boolean mayBeIn(DataObject object) {
        Optional<DataObject.ColumnStatistics> statistics =
                Optional.ofNullable(object.statistics().get(Column.FILE_ID.id()));
        long min = statistics
                .flatMap(DataObject.ColumnStatistics::min)
                .map(Long::parseLong)
                .orElse(0L);
        long max = statistics
                .flatMap(DataObject.ColumnStatistics::max)
                .map(Long::parseLong)
                .orElse(Long.MAX_VALUE);
        return !ids.subSet(min, true, max, true).isEmpty()
                || !paths.subSet(FileIds.getFileNumber(min), true, FileIds.getFileNumber(max), true)
                        .isEmpty();
    }

    public long countRows(SqlSession session, String query) {
        return session.queryOne("SELECT count(*) FROM (" + selectMatching(query) + ")", result -> result.getLong(1));
    }

    /** Returns a query for the matching rows of {@code query}. */
    public String selectMatching(String query) {
        return "SELECT * FROM (" + query + ") WHERE " + buildCondition();
    }

    /** Returns a query for the other rows of {@code query}, in the same order. */
    public String selectOthers(String query) {
        return "SELECT * FROM (" + query + ") WHERE NOT " + buildCondition();
    }

    /** A list function, unlike a long IN list, does not become a join, which could reorder the rows. */
    private String buildCondition() {
        return "(list_contains([" + Sql.join(ids, String::valueOf) + "]::BIGINT[], " + FILE + ") OR list_contains(["
                + Sql.join(paths, String::valueOf) + "]::BIGINT[], " + FILE + " >> " + FileIds.GENERATION_BITS + "))";
    }
}
