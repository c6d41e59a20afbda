package dev.freshet.analyzer.incremental;

import dev.freshet.analyzer.plan.PlanColumn;
import dev.freshet.engine.Sql;
import java.util.List;

/**
 * An operator of an {@link DeltaPlan}. Operators form a directed acyclic graph and are compared by identity. Every
 * operator has at least one column.
 */
public sealed interface DeltaOperator
        permits DeltaOperator.SourceOperator,
                DeltaOperator.ConstantOperator,
                DeltaOperator.UnionOperator,
                SelectOperator,
                JoinOperator,
                StatefulOperator {
    List<PlanColumn> columns();

    List<DeltaOperator> getInputs();

    /** The query of all the operator's rows, given that of each of its inputs. */
    String toSql(List<String> inputs);

    /** The rows of a table. Each column's label is its name in the table. */
    record SourceOperator(String table, List<PlanColumn> columns) implements DeltaOperator {
        @Override
        public List<DeltaOperator> getInputs() {
            return List.of();
        }

        @Override
        public String toSql(List<String> inputs) {
            return selectColumns("FROM " + Sql.quoteIdentifier(table), "");
        }

        /** Renames the columns of {@code tableRows}, and appends {@code extraColumns}, which is empty or starts with a comma. */
        public String selectColumns(String tableRows, String extraColumns) {
            return "SELECT "
                    + Sql.join(columns, column -> Sql.quoteIdentifier(column.label()) + " AS " + column.toSql())
                    + extraColumns + " FROM (" + tableRows + ")";
        }
    }

    /** Rows that depend on no table. */
    record ConstantOperator(String sql, List<PlanColumn> columns) implements DeltaOperator {
        @Override
        public List<DeltaOperator> getInputs() {
            return List.of();
        }

        @Override
        public String toSql(List<String> inputs) {
            return sql;
        }
    }

    /** UNION ALL of branches that have the same columns. */
    record UnionOperator(List<DeltaOperator> branches) implements DeltaOperator {
        @Override
        public List<PlanColumn> columns() {
            return branches.get(0).columns();
        }

        @Override
        public List<DeltaOperator> getInputs() {
            return branches;
        }

        @Override
        public String toSql(List<String> inputs) {
            return OperatorSql.unionAll(inputs);
        }
    }
}
