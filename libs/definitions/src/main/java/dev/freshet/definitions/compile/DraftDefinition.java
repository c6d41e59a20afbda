package dev.freshet.definitions.compile;

import dev.freshet.analyzer.validation.ValidatedQuery;
import dev.freshet.definitions.yaml.DefinitionFile;
import dev.freshet.definitions.yaml.DefinitionParseResult;
import dev.freshet.model.definition.Definition;
import dev.freshet.model.definition.Derivation;
import dev.freshet.model.definition.KeyLog;
import java.util.List;
import java.util.Optional;

/**
 * A definition whose SQL has passed validation, so that the tables it reads are known.
 *
 * @param query present for a derived table
 */
record DraftDefinition(DefinitionParseResult.Valid parsed, Optional<ValidatedQuery> query) {
    String getName() {
        return parsed.file().table();
    }

    Definition getDefinition() {
        return parsed.definition();
    }

    List<String> getSourceNames() {
        return query.map(ValidatedQuery::getTables).orElse(List.of());
    }

    /** The YAML key that defines the table's origin. */
    String getOriginKey() {
        for (String key : List.of("primary_key", "topic")) {
            if (parsed.lines().containsKey(key)) {
                return key;
            }
        }
        return getDefinition().origin() instanceof Derivation derivation
                ? (derivation.members().isEmpty() ? "sql" : "merge")
                : "files";
    }

    /** The definition of this table's log, if it has a {@code primary_key}. */
    Optional<DefinitionFile> findLogFile() {
        DefinitionFile file = parsed.file();
        return parsed.lines().containsKey("primary_key") && query.isPresent()
                ? Optional.of(new DefinitionFile(file.table() + KeyLog.TABLE_SUFFIX, file.path(), file.text()))
                : Optional.empty();
    }
}
