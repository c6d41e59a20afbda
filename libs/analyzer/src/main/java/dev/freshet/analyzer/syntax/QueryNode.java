package dev.freshet.analyzer.syntax;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A query in the syntax tree. Identifiers are in lower case. */
public sealed interface QueryNode {
    /** The entries of its WITH clause. Each can see the earlier ones. */
    List<CommonTable> with();

    Modifiers modifiers();

    /** Its own expressions, without those of its WITH clause, its FROM clause and its branches. */
    default List<Expression> getExpressions() {
        return modifiers().getExpressions();
    }

    /** The queries that it combines. */
    default List<QueryNode> getBranches() {
        return List.of();
    }

    /**
     * A common table expression.
     *
     * @param keyExpressions those of USING KEY
     */
    record CommonTable(String name, List<String> columnNames, QueryNode query, List<Expression> keyExpressions) {}

    /** DISTINCT, ORDER BY, LIMIT and OFFSET. */
    record Modifiers(
            boolean isDistinct,
            List<Expression> distinctOn,
            List<SortKey> orderBy,
            Optional<Expression> limit,
            boolean isLimitPercentage,
            Optional<Expression> offset) {
        public List<Expression> getExpressions() {
            return Stream.of(
                            distinctOn.stream(),
                            orderBy.stream().map(SortKey::expression),
                            limit.stream(),
                            offset.stream())
                    .flatMap(part -> part)
                    .toList();
        }
    }

    /**
     * An item of a select list.
     *
     * @param alias empty if it has none
     */
    record SelectItem(Expression expression, String alias) {
        /** Its alias or column name; empty if the engine generates a name from the expression. */
        public String getName() {
            return alias.isEmpty() && expression instanceof Expression.Name name
                    ? name.path().get(name.path().size() - 1)
                    : alias;
        }
    }

    /**
     * A GROUP BY clause.
     *
     * @param sets indexes into {@code keys}; empty for GROUP BY ALL and for a query without the clause
     */
    record GroupBy(boolean isAll, List<Expression> keys, List<Set<Integer>> sets) {}

    /** A SELECT. */
    record Select(
            List<CommonTable> with,
            List<SelectItem> items,
            TableReference from,
            Optional<Expression> where,
            GroupBy groupBy,
            Optional<Expression> having,
            Optional<Expression> qualify,
            boolean hasSample,
            Modifiers modifiers)
            implements QueryNode {
        @Override
        public List<Expression> getExpressions() {
            return Stream.of(
                            items.stream().map(SelectItem::expression),
                            where.stream(),
                            groupBy.keys().stream(),
                            having.stream(),
                            qualify.stream(),
                            modifiers.getExpressions().stream())
                    .flatMap(part -> part)
                    .toList();
        }
    }

    /** UNION, EXCEPT or INTERSECT. */
    record Compound(
            List<CommonTable> with,
            SetOperator operator,
            boolean isAll,
            boolean isByName,
            List<QueryNode> branches,
            Modifiers modifiers)
            implements QueryNode {
        @Override
        public List<QueryNode> getBranches() {
            return branches;
        }
    }

    /** The body of a recursive common table expression. Only {@code step} can read {@code name}. */
    record Recursive(
            List<CommonTable> with,
            String name,
            QueryNode anchor,
            QueryNode step,
            List<Expression> keyExpressions,
            Modifiers modifiers)
            implements QueryNode {
        @Override
        public List<Expression> getExpressions() {
            return Stream.concat(keyExpressions.stream(), modifiers.getExpressions().stream())
                    .toList();
        }

        @Override
        public List<QueryNode> getBranches() {
            return List.of(anchor, step);
        }
    }
}
