package dev.freshet.analyzer.incremental;

import com.google.common.collect.Maps;
import dev.freshet.analyzer.plan.Assignment;
import dev.freshet.analyzer.plan.PlanNode;
import dev.freshet.analyzer.plan.normalize.ColumnFactory;
import dev.freshet.analyzer.plan.normalize.PlanNormalizer;
import dev.freshet.analyzer.validation.ValidatedQuery;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.schema.Schema;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** The delta operators of one query. Immutable and thread-safe. */
public final class DeltaPlan {
    /** Part of the fingerprint. Raise it when the meaning of stored state changes and the SQL of its operator does not. */
    private static final int STATE_FORMAT = 1;

    private final DeltaOperator root;
    private final List<DeltaOperator> operators = new ArrayList<>();
    private final String fingerprint;

    private DeltaPlan(DeltaOperator root) {
        this.root = root;
        IdentityHashMap<DeltaOperator, String> names = new IdentityHashMap<>();
        StringBuilder description = new StringBuilder().append(STATE_FORMAT);
        collect(root, names, description);
        this.fingerprint = UUID.nameUUIDFromBytes(
                        OperatorSql.canonicalize(description.toString()).getBytes(StandardCharsets.UTF_8))
                .toString();
    }

    /**
     * Compiles a query. Reads no data.
     *
     * @param schemas of the tables that {@code query} reads, by name
     * @param expiringTables the sources whose rows must still count after they expire
     * @throws UnsupportedPlanException if no delta rule covers a construct of the query
     */
    public static DeltaPlan compile(
            SqlSession session, ValidatedQuery query, Map<String, Schema> schemas, Set<String> expiringTables) {
        PlanNode plan = PlanNormalizer.normalize(session, query, schemas);
        ColumnFactory factory = new ColumnFactory(session, plan);
        List<Assignment> outputs = plan.getColumns().stream()
                .map(column -> new Assignment(factory.create("", column.type()), column))
                .toList();
        return new DeltaPlan(new OperatorCompiler(factory, Maps.filterKeys(schemas, expiringTables::contains))
                .compile(PredicatePushdown.apply(plan), outputs));
    }

    /** The operator whose columns are, by position, those of the query. */
    public DeltaOperator getRoot() {
        return root;
    }

    /** Every operator, with inputs before their consumers. */
    public List<DeltaOperator> getOperators() {
        return Collections.unmodifiableList(operators);
    }

    /** The stateful operators, in the order in which their state is stored. */
    public List<StatefulOperator> getStatefulOperators() {
        return operators.stream()
                .filter(StatefulOperator.class::isInstance)
                .map(StatefulOperator.class::cast)
                .toList();
    }

    /** Equal for plans that can use each other's state. */
    public String getFingerprint() {
        return fingerprint;
    }

    private String collect(
            DeltaOperator operator, IdentityHashMap<DeltaOperator, String> names, StringBuilder description) {
        String name = names.get(operator);
        if (name == null) {
            List<String> inputs = operator.getInputs().stream()
                    .map(input -> collect(input, names, description))
                    .toList();
            name = "#" + operators.size();
            names.put(operator, name);
            operators.add(operator);
            if (operator instanceof StatefulOperator stateful) {
                stateful.expiry()
                        .ifPresent(expiry -> description
                                .append("\nexpires by ")
                                .append(expiry.time().toSql()));
            }
            description
                    .append('\n')
                    .append(operator.toSql(inputs))
                    .append(operator.columns().stream()
                            .map(column -> column.type().sql())
                            .toList());
        }
        return name;
    }
}
