package dev.freshet.analyzer.plan;

import dev.freshet.analyzer.syntax.Expression;
import dev.freshet.analyzer.syntax.Expression.Literal;
import dev.freshet.analyzer.syntax.Expression.Operation;
import dev.freshet.analyzer.syntax.Expression.Operator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Resolves column names: to a column of FROM, then to an alias of the select list, then in the enclosing scope. A name
 * that the engine could resolve in two ways is not resolved.
 *
 * @param aliases resolves the expression of each alias
 */
record NameScope(PlannedRelation from, Optional<NameScope> outer, Map<String, Supplier<Expression>> aliases) {
    NameScope(PlannedRelation from, Optional<NameScope> outer) {
        this(from, outer, Map.of());
    }

    /** Whether {@code identifier} may refer to something in this scope or an enclosing one. */
    boolean mayDefine(String identifier) {
        return from.mayDefine(identifier) || aliases.containsKey(identifier) || mayOuterDefine(identifier);
    }

    boolean mayOuterDefine(String identifier) {
        return outer.filter(scope -> scope.mayDefine(identifier)).isPresent();
    }

    /** Whether {@code identifier} certainly refers to an alias of this scope. */
    boolean isAlias(String identifier) {
        return aliases.containsKey(identifier) && !from.mayDefine(identifier) && !mayOuterDefine(identifier);
    }

    /**
     * The value of a dotted name.
     *
     * @param isInlinable whether the expression of an enclosing scope's alias may be evaluated in this scope
     */
    Optional<Expression> resolve(Expression.Name name, Predicate<Expression> isInlinable) {
        List<String> path = name.path();
        String first = path.get(0);
        if (from.mayDefine(first)) {
            return resolveInFrom(name);
        }
        Supplier<Expression> alias = aliases.get(first);
        if (alias != null) {
            return path.size() == 1 && isAlias(first) ? Optional.of(alias.get()) : Optional.empty();
        }
        return outer.flatMap(scope -> scope.resolve(name, isInlinable)).filter(isInlinable);
    }

    private Optional<Expression> resolveInFrom(Expression.Name name) {
        List<String> path = name.path();
        List<ScopeField> tableFields = from.getFieldsOf(path.get(0));
        if (path.size() > 1 && !tableFields.isEmpty()) {
            return ScopeField.find(tableFields, path.get(1))
                    .map(field ->
                            extractFields(field.value(), name.writtenPath().subList(2, path.size())));
        }
        return ScopeField.find(from.fields(), path.get(0))
                .filter(field -> path.size() == 1 || !mayOuterDefine(path.get(0)))
                .map(field -> extractFields(field.value(), name.writtenPath().subList(1, path.size())));
    }

    static Expression extractFields(Expression column, List<String> names) {
        Expression value = column;
        for (String name : names) {
            value = Operation.of(Operator.FIELD, value, new Literal(Literal.Kind.STRING, name));
        }
        return value;
    }
}
