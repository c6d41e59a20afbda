package dev.freshet.analyzer.syntax;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * An expression, in the syntax tree and in the logical plan. Values are immutable and equal if their structure is.
 * Identifiers are in lower case, except argument names, which can become the field names of a struct.
 *
 * <p>{@link Star}, {@link Position} and {@link Subquery} occur only in the syntax tree, and {@link Resolved} only in a
 * plan.
 */
public sealed interface Expression {

    /** A copy with {@code mapper} applied to each direct operand. The query of a subquery is not an operand. */
    default Expression mapOperands(UnaryOperator<Expression> mapper) {
        return this;
    }

    default List<Expression> getOperands() {
        List<Expression> operands = new ArrayList<>();
        mapOperands(operand -> {
            operands.add(operand);
            return operand;
        });
        return operands;
    }

    /** This expression and all expressions in it, in pre-order, without those in the query of a subquery. */
    default Stream<Expression> streamTree() {
        List<Expression> found = new ArrayList<>();
        collectTree(this, found);
        return found.stream();
    }

    /** The expressions of {@link #streamTree} that are instances of {@code type}. */
    default <T extends Expression> Stream<T> findAll(Class<T> type) {
        return streamTree().filter(type::isInstance).map(type::cast);
    }

    /** A copy in which the outermost expressions that {@code replacer} returns a value for are replaced. */
    default Expression replace(Function<Expression, Optional<? extends Expression>> replacer) {
        Optional<? extends Expression> replacement = replacer.apply(this);
        return replacement.isPresent() ? replacement.get() : mapOperands(operand -> operand.replace(replacer));
    }

    /** The operands of nested ANDs; no expression for TRUE. */
    default List<Expression> getConjuncts() {
        if (this instanceof Operation operation && operation.operator() == Operator.AND) {
            return operation.operands().stream()
                    .flatMap(operand -> operand.getConjuncts().stream())
                    .toList();
        }
        return equals(Literal.TRUE) ? List.of() : List.of(this);
    }

    /** The value, if this is an integer literal that fits in 64 bits. */
    default Optional<Long> findIntegerValue() {
        return this instanceof Literal literal
                        && literal.kind() == Literal.Kind.INTEGER
                        && literal.text().matches("-?\\d{1,18}")
                ? Optional.of(Long.parseLong(literal.text()))
                : Optional.empty();
    }

    /** SQL that is valid as an operand without further parentheses. Defined for the expressions of a plan. */
    default String toSql() {
        return ExpressionWriter.write(this);
    }

    /** The AND of {@code conjuncts}; TRUE for none. */
    static Expression and(List<? extends Expression> conjuncts) {
        return conjuncts.isEmpty()
                ? Literal.TRUE
                : conjuncts.size() == 1 ? conjuncts.get(0) : new Operation(Operator.AND, List.copyOf(conjuncts));
    }

    private static void collectTree(Expression expression, List<Expression> found) {
        found.add(expression);
        expression.getOperands().forEach(operand -> collectTree(operand, found));
    }

    private static List<Expression> mapAll(List<Expression> expressions, UnaryOperator<Expression> mapper) {
        return expressions.stream().map(mapper).toList();
    }

    /** An expression that only name resolution produces, such as a column of a plan. */
    non-sealed interface Resolved extends Expression {}

    /** A constant, as written. */
    record Literal(Kind kind, String text) implements Expression {
        public static final Literal TRUE = new Literal(Kind.BOOLEAN, "true");
        public static final Literal FALSE = new Literal(Kind.BOOLEAN, "false");
        public static final Literal NULL = new Literal(Kind.NULL, "");

        /** The lexical form. */
        public enum Kind {
            NULL,
            BOOLEAN,
            INTEGER,
            NUMERIC,
            STRING,
            HEX,
            BIT
        }

        public static Literal of(long value) {
            return new Literal(Kind.INTEGER, Long.toString(value));
        }
    }

    /** A parameter of a prepared statement: its number from 1, or its name. */
    record Parameter(String name) implements Expression {}

    /**
     * A dotted name. In a plan it is a lambda parameter, or a keyword such as {@code current_date}.
     *
     * @param writtenPath {@code path} in its original case, which matters for the keys of JSON and maps
     */
    record Name(List<String> path, List<String> writtenPath) implements Expression {
        public Name(List<String> writtenPath) {
            this(writtenPath.stream().map(SqlIdentifiers::foldCase).toList(), writtenPath);
        }

        /** The identifier of an unqualified name; otherwise the empty string. */
        public String getIdentifier() {
            return path.size() == 1 ? path.get(0) : "";
        }
    }

    /** A column by its number from 1, as in {@code #2}. */
    record Position(int number) implements Expression {}

    /**
     * An argument of a call.
     *
     * @param name empty for a positional argument
     */
    record Argument(String name, Expression value) {}

    /**
     * A call of a scalar function, an aggregate, a macro or a symbolic operator such as {@code +}. {@code count(*)} is
     * the function {@code count_star}, and in a window the function {@code count} without arguments.
     *
     * @param qualifier the schema, or the column of a chained call such as {@code name.upper()}
     */
    record Call(
            List<String> qualifier,
            String function,
            List<Argument> arguments,
            boolean isDistinct,
            Optional<Expression> filter,
            List<SortKey> orderBy,
            boolean exportsState)
            implements Expression {
        public static Call of(String function, Expression... arguments) {
            return new Call(
                    List.of(),
                    function,
                    Stream.of(arguments).map(value -> new Argument("", value)).toList(),
                    false,
                    Optional.empty(),
                    List.of(),
                    false);
        }

        public List<Expression> getArgumentValues() {
            return arguments.stream().map(Argument::value).toList();
        }

        /** Whether the function name is unqualified and all arguments are positional. */
        public boolean isPositional() {
            return qualifier.isEmpty()
                    && arguments.stream().allMatch(argument -> argument.name().isEmpty());
        }

        @Override
        public Call mapOperands(UnaryOperator<Expression> mapper) {
            return new Call(
                    qualifier,
                    function,
                    arguments.stream()
                            .map(argument -> new Argument(argument.name(), mapper.apply(argument.value())))
                            .toList(),
                    isDistinct,
                    filter.map(mapper),
                    SortKey.mapExpressions(orderBy, mapper),
                    exportsState);
        }
    }

    /** A call with an OVER clause. Its operands are those of {@code call}, not {@code call} itself. */
    record WindowCall(
            Call call, boolean ignoresNulls, List<Expression> partitionBy, List<SortKey> orderBy, WindowFrame frame)
            implements Expression {
        @Override
        public WindowCall mapOperands(UnaryOperator<Expression> mapper) {
            return new WindowCall(
                    call.mapOperands(mapper),
                    ignoresNulls,
                    mapAll(partitionBy, mapper),
                    SortKey.mapExpressions(orderBy, mapper),
                    frame.mapOffsets(mapper));
        }
    }

    /** A binary comparison. */
    record Comparison(ComparisonOperator operator, Expression left, Expression right) implements Expression {
        /** The same comparison with its operands swapped. */
        public Comparison flip() {
            return new Comparison(operator.flip(), /* left= */ right, /* right= */ left);
        }

        @Override
        public Comparison mapOperands(UnaryOperator<Expression> mapper) {
            return new Comparison(operator, mapper.apply(left), mapper.apply(right));
        }
    }

    /** The operators that have a syntax of their own. */
    enum Operator {
        AND,
        OR,
        NOT,
        IS_NULL,
        IS_NOT_NULL,
        /** The value, then the members of the list. */
        IN,
        /** The value, the lower bound and the upper bound. */
        BETWEEN,
        /** Pairs of a condition and its result, then the ELSE result. */
        CASE,
        COALESCE,
        TRY,
        GROUPING,
        ARRAY_CONSTRUCTOR,
        SUBSCRIPT,
        SLICE,
        /** The struct, then the field name as a string literal. */
        FIELD,
        JSON_ARROW,
        /** The {@code *} of {@code *COLUMNS(..)}. */
        UNPACK
    }

    /** An {@link Operator} applied to its operands. */
    record Operation(Operator operator, List<Expression> operands) implements Expression {
        public static Operation of(Operator operator, Expression... operands) {
            return new Operation(operator, List.of(operands));
        }

        @Override
        public Operation mapOperands(UnaryOperator<Expression> mapper) {
            return new Operation(operator, mapAll(operands, mapper));
        }
    }

    /**
     * CAST or TRY_CAST.
     *
     * @param type the target type as SQL, with its names in upper case and aliases such as TEXT not resolved
     */
    record Cast(Expression operand, String type, boolean isTry) implements Expression {
        @Override
        public Cast mapOperands(UnaryOperator<Expression> mapper) {
            return new Cast(mapper.apply(operand), type, isTry);
        }
    }

    /** A COLLATE clause. */
    record Collate(Expression operand, String collation) implements Expression {
        @Override
        public Collate mapOperands(UnaryOperator<Expression> mapper) {
            return new Collate(mapper.apply(operand), collation);
        }
    }

    /** A lambda function. {@code body} refers to a parameter by a {@link Name}. */
    record Lambda(List<String> parameters, Expression body) implements Expression {
        @Override
        public Lambda mapOperands(UnaryOperator<Expression> mapper) {
            return new Lambda(parameters, mapper.apply(body));
        }
    }

    /**
     * A column in the EXCLUDE or RENAME clause of a star.
     *
     * @param table empty if the name is unqualified
     */
    record StarColumn(String table, String name) {}

    /**
     * A star or {@code COLUMNS(..)}.
     *
     * @param table empty if the star is unqualified
     * @param selector the argument of COLUMNS, unless that is a star
     */
    record Star(
            String table,
            boolean isColumns,
            Optional<Expression> selector,
            List<StarColumn> excluded,
            Map<String, Expression> replaced,
            Map<StarColumn, String> renamed)
            implements Expression {
        @Override
        public Star mapOperands(UnaryOperator<Expression> mapper) {
            Map<String, Expression> mapped = new LinkedHashMap<>();
            replaced.forEach((name, value) -> mapped.put(name, mapper.apply(value)));
            return new Star(table, isColumns, selector.map(mapper), excluded, mapped, renamed);
        }
    }

    /** The left side of {@code value = ANY (query)}. IN is {@code = ANY}, and ALL is the negation of an ANY. */
    record AnyComparison(Expression value, ComparisonOperator operator) {
        public AnyComparison mapValue(UnaryOperator<Expression> mapper) {
            return new AnyComparison(mapper.apply(value), operator);
        }
    }

    /** How a subquery yields its value. */
    enum SubqueryKind {
        SCALAR,
        EXISTS,
        ANY
    }

    /**
     * A query in an expression.
     *
     * @param comparison present if {@code kind} is ANY
     */
    record Subquery(SubqueryKind kind, QueryNode query, Optional<AnyComparison> comparison) implements Expression {
        @Override
        public Subquery mapOperands(UnaryOperator<Expression> mapper) {
            return new Subquery(kind, query, comparison.map(any -> any.mapValue(mapper)));
        }
    }
}
