package dev.freshet.definitions.compile;

import dev.freshet.model.catalog.Table;
import java.util.Optional;
import java.util.function.Function;

/** Validates a change of a table against state outside the definitions. */
public interface ChangeValidator {
    ChangeValidator NONE = (before, after, tables) -> Optional.empty();

    /**
     * The reason why {@code after} must not replace {@code before}, if any.
     *
     * @param tables gives the sources of {@code after} by name
     */
    Optional<String> findViolation(Table before, Table after, Function<String, Table> tables);

    /** The reason why a view must not replace {@code table}, if any. */
    default Optional<String> findDropViolation(Table table) {
        return Optional.empty();
    }
}
