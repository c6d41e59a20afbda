package dev.freshet.definitions.compile;

import dev.freshet.definitions.yaml.DefinitionParseResult;
import dev.freshet.model.catalog.DefinitionProblem;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.error.SpellingSuggestions;
import dev.freshet.model.schema.Column;
import dev.freshet.model.schema.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Collects the problems of one definition, so that they are reported together. */
final class ProblemCollector {
    private static final Pattern TIME_TYPE = Pattern.compile("DATE|TIMESTAMP( WITH TIME ZONE|_S|_MS)?");

    private final DefinitionParseResult.Valid parsed;
    private final List<DefinitionProblem> problems = new ArrayList<>();

    ProblemCollector(DefinitionParseResult.Valid parsed) {
        this.parsed = parsed;
    }

    void add(String key, String message) {
        problems.add(parsed.createProblem(key, message));
    }

    /** Runs {@code analysis} of the SQL under {@code key}, and records a user error as a problem. */
    <T> Optional<T> tryAnalyze(String key, String sql, Supplier<T> analysis) {
        try {
            return Optional.of(analysis.get());
        } catch (FreshetException e) {
            if (!e.code().category().isUserError()) {
                throw e;
            }
            String message = e.getMessage().replaceFirst("^\\w+ Error: ", "").replaceAll("\\s*\\n\\s*", " ");
            problems.add(
                    parsed.createSqlProblem(key, sql, key.equals("sql") ? message : "In `" + key + "`: " + message));
            return Optional.empty();
        }
    }

    /** As {@link #tryAnalyze}, but throws the collected problems if the analysis fails. */
    <T> T analyzeOrThrow(String key, String sql, Supplier<T> analysis) {
        return tryAnalyze(key, sql, analysis).orElseThrow(() -> new InvalidDefinitionException(problems));
    }

    /** Records a problem if {@code name} has the prefix of Freshet's hidden columns. */
    void checkNameNotReserved(String key, String name) {
        if (name.toLowerCase(Locale.ROOT).startsWith("_freshet")) {
            add(key, "The name '" + name + "' is reserved, like all that start with _freshet.");
        }
    }

    /** The column called {@code name}. Records a problem at {@code key} if there is none. */
    Optional<Column> resolveColumn(String key, String name, Schema schema) {
        Optional<Column> column = schema.findColumn(name);
        if (column.isEmpty()) {
            add(
                    key,
                    "`" + key + "` names the column '" + name + "', which the table does not have."
                            + SpellingSuggestions.formatSuggestion(name, schema.getColumnNames()));
        }
        return column;
    }

    /** As {@link #resolveColumn}, and also records a problem if the column is not a timestamp or date. */
    Optional<Column> resolveTimeColumn(String key, String name, Schema schema) {
        Optional<Column> column = resolveColumn(key, name, schema);
        if (column.isPresent() && !TIME_TYPE.matcher(column.get().type()).matches()) {
            add(
                    key,
                    "`" + key + "` must name a timestamp or date column, and '" + name + "' is "
                            + column.get().type() + ".");
            return Optional.empty();
        }
        return column;
    }

    void throwIfAny() {
        if (!problems.isEmpty()) {
            throw new InvalidDefinitionException(problems);
        }
    }
}
