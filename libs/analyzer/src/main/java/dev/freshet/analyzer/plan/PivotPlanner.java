package dev.freshet.analyzer.plan;

import dev.freshet.analyzer.syntax.Expression;
import dev.freshet.analyzer.syntax.Expression.Call;
import dev.freshet.analyzer.syntax.Expression.Lambda;
import dev.freshet.analyzer.syntax.Expression.Literal;
import dev.freshet.analyzer.syntax.Expression.Name;
import dev.freshet.analyzer.syntax.Expression.Star;
import dev.freshet.analyzer.syntax.Expression.StarColumn;
import dev.freshet.analyzer.syntax.Expression.WindowCall;
import dev.freshet.analyzer.syntax.TableReference;
import dev.freshet.engine.SqlType;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Plans one PIVOT or UNPIVOT. The output of both starts with the source columns that they do not consume. */
record PivotPlanner(QueryPlanner planner, TableReference.Pivoted pivot, PlanningContext context) {
    PlannedRelation plan() {
        PlannedRelation source = planner.planTable(pivot.source(), context);
        Optional<List<ScopeField>> keys = findKeys(source.fields());
        if (keys.isEmpty()) {
            return planner.planOpaque(pivot, context, PlanNode.Pivot.CONSTRUCT);
        }
        PlanColumn generated = planner.createColumn(PlanNode.Pivot.CONSTRUCT, SqlType.UNKNOWN);
        return new PlannedRelation(
                new PlanNode.Pivot(
                        source.node(),
                        keys.get().stream().map(ScopeField::getColumn).toList(),
                        generated),
                Stream.concat(keys.get().stream(), Stream.of(ScopeField.ofWildcard(generated)))
                        .toList());
    }

    /** The source columns that are not consumed; empty if they cannot be determined. */
    private Optional<List<ScopeField>> findKeys(List<ScopeField> fields) {
        List<Expression> parts =
                pivot.getExpressions().stream().flatMap(Expression::streamTree).toList();
        if (parts.stream()
                        .anyMatch(part -> part instanceof Expression.Subquery
                                || part instanceof Lambda
                                || part instanceof WindowCall
                                || part instanceof Expression.Position
                                || (part instanceof Name name && name.path().size() > 1)
                                || (part instanceof Call call
                                        && !call.qualifier().isEmpty()))
                || fields.stream()
                        .anyMatch(field -> field.name().isEmpty()
                                || !(field.value() instanceof PlanColumn)
                                || ScopeField.find(fields, field.name()).isEmpty())) {
            return Optional.empty();
        }
        if (!pivot.groups().isEmpty()) {
            return Optional.of(pivot.groups().stream()
                            .flatMap(name -> ScopeField.find(fields, name).stream())
                            .toList())
                    .filter(found -> found.size() == pivot.groups().size());
        }
        if (pivot.isUnpivot() && parts.size() == 1 && parts.get(0) instanceof Star star && isUnqualified(star)) {
            return Optional.of(fields.stream()
                    .filter(field -> star.excluded().contains(new StarColumn("", field.name())))
                    .toList());
        }
        // In UNPIVOT a string can name a column; in PIVOT a name after IN is a value.
        List<Expression> consumed = pivot.isUnpivot()
                ? parts
                : pivot.operands().stream().flatMap(Expression::streamTree).toList();
        if (consumed.stream()
                .anyMatch(part -> part instanceof Star
                        || (pivot.isUnpivot()
                                && part instanceof Literal literal
                                && literal.kind() == Literal.Kind.STRING))) {
            return Optional.empty();
        }
        return Optional.of(fields.stream()
                .filter(field -> consumed.stream()
                        .noneMatch(part -> part instanceof Name name
                                && name.getIdentifier().equals(field.name())))
                .toList());
    }

    private static boolean isUnqualified(Star star) {
        return star.table().isEmpty()
                && star.renamed().isEmpty()
                && star.excluded().stream().allMatch(column -> column.table().isEmpty());
    }
}
