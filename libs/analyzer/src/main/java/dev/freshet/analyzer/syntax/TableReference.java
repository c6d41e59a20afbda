package dev.freshet.analyzer.syntax;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** An item of a FROM clause in the syntax tree. Identifiers are in lower case. */
public sealed interface TableReference {
    default List<TableReference> getInputs() {
        return List.of();
    }

    /** Its own expressions, without those of its inputs and its query. */
    default List<Expression> getExpressions() {
        return List.of();
    }

    default Optional<QueryNode> findQuery() {
        return Optional.empty();
    }

    /**
     * The alias of a table.
     *
     * @param name empty if it has none
     * @param columnNames new names for the first columns
     */
    record Alias(String name, List<String> columnNames) {
        public String getNameOr(String defaultName) {
            return name.isEmpty() ? defaultName : name;
        }
    }

    /** The FROM clause of a query that has none. */
    record Absent() implements TableReference {}

    /** A table, a view or a common table expression. */
    record Named(List<String> path, Alias alias, boolean hasAtClause) implements TableReference {
        /** The path, joined with dots. */
        public String getName() {
            return String.join(".", path);
        }
    }

    /** A subquery. */
    record Derived(QueryNode query, Alias alias) implements TableReference {
        @Override
        public Optional<QueryNode> findQuery() {
            return Optional.of(query);
        }
    }

    /** A call of a table function. */
    record FunctionCall(Expression.Call call, boolean hasOrdinality, Alias alias) implements TableReference {
        @Override
        public List<Expression> getExpressions() {
            return List.of(call);
        }
    }

    /** A VALUES list. */
    record ValueList(List<List<Expression>> rows, Alias alias) implements TableReference {
        @Override
        public List<Expression> getExpressions() {
            return rows.stream().flatMap(List::stream).toList();
        }
    }

    /** How a join pairs rows. A cross join is REGULAR, without a condition. */
    enum JoinMethod {
        REGULAR,
        NATURAL,
        ASOF,
        POSITIONAL,
        NEAREST
    }

    /**
     * A join.
     *
     * @param ranking the expressions that order the candidates of a NEAREST join
     */
    record Joined(
            JoinKind kind,
            JoinMethod method,
            TableReference left,
            TableReference right,
            Optional<Expression> condition,
            List<String> using,
            List<Expression> ranking)
            implements TableReference {
        @Override
        public List<TableReference> getInputs() {
            return List.of(left, right);
        }

        @Override
        public List<Expression> getExpressions() {
            return Stream.concat(condition.stream(), ranking.stream()).toList();
        }
    }

    /**
     * PIVOT or UNPIVOT.
     *
     * @param groups the columns of its GROUP BY
     * @param operands the aggregates and the ON expressions of a PIVOT
     * @param entries the values after IN of a PIVOT, or the columns that an UNPIVOT turns into rows
     */
    record Pivoted(
            TableReference source,
            boolean isUnpivot,
            List<String> groups,
            List<Expression> operands,
            List<Expression> entries,
            Alias alias)
            implements TableReference {
        @Override
        public List<TableReference> getInputs() {
            return List.of(source);
        }

        @Override
        public List<Expression> getExpressions() {
            return Stream.concat(operands.stream(), entries.stream()).toList();
        }
    }

    /** DESCRIBE or SUMMARIZE of {@code query}, or SHOW if there is none. */
    record Shown(Optional<QueryNode> query) implements TableReference {
        @Override
        public Optional<QueryNode> findQuery() {
            return query;
        }
    }

    /** A table with TABLESAMPLE. */
    record Sampled(TableReference table) implements TableReference {
        @Override
        public List<TableReference> getInputs() {
            return List.of(table);
        }
    }
}
