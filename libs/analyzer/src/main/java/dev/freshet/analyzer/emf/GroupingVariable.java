package dev.freshet.analyzer.emf;

import dev.freshet.analyzer.parse.ParseNode;
import dev.freshet.analyzer.syntax.SqlIdentifiers;
import java.util.List;

/**
 * A grouping variable.
 *
 * @param isWithinGroup whether it ranges over its group's rows (after {@code :}) or over all rows (after {@code ;})
 */
record GroupingVariable(String name, boolean isWithinGroup) {
    /** Whether the expression is one of this variable's columns, or its star. */
    boolean ownsColumn(ParseNode expression) {
        List<String> path = expression.getIdentifiers("column_names");
        String relation = path.size() > 1 ? path.get(0) : expression.getIdentifier("relation_name");
        return relation.equals(SqlIdentifiers.foldCase(name));
    }
}
