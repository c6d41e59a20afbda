package dev.freshet.analyzer.demand;

import dev.freshet.analyzer.plan.UnsupportedPlanException;
import dev.freshet.engine.SqlType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Creates the variables of one query. */
final class RowVariableFactory {
    private static final int MAX_VARIABLE_COUNT = 50_000;

    private final Map<Object, RowVariable> variablesByIdentity = new HashMap<>();
    private int nextId;

    /** The id that the next variable gets. */
    int getNextId() {
        return nextId;
    }

    RowVariable createTyped(SqlType type) {
        return create(type, "");
    }

    /** A value of which only the construct that computes it is known. */
    RowVariable createUnknown(String construct) {
        return create(SqlType.UNKNOWN, construct);
    }

    /** One variable for all expressions that apply the same step. */
    RowVariable getOrCreateForStep(TimeFunctions.Step step) {
        return variablesByIdentity.computeIfAbsent(
                step, key -> new RowVariable(step.operand().id(), allocateSerial(), step.type(), ""));
    }

    /** One variable for all expressions that have the same identity. */
    RowVariable getOrCreate(List<?> identity, SqlType type) {
        return variablesByIdentity.computeIfAbsent(identity, key -> createTyped(type));
    }

    RowVariable create(SqlType type, String origin) {
        int serial = allocateSerial();
        return new RowVariable(serial, serial, type, origin);
    }

    private int allocateSerial() {
        if (nextId == MAX_VARIABLE_COUNT) {
            throw UnsupportedPlanException.ofExceededLimit();
        }
        return nextId++;
    }
}
