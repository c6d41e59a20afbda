package dev.freshet.cli.init;

import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A column of a proposed definition.
 *
 * @param type in the syntax of definitions
 * @param complete whether nearly every sampled row has a value
 * @param nulls the null tokens that occur in it
 * @param note a comment for the user
 */
record ProposedColumn(
        String name,
        List<String> from,
        String type,
        List<String> formats,
        Optional<String> expr,
        boolean complete,
        Set<String> nulls,
        Optional<String> note) {
    static ProposedColumn ofText(String name, List<String> from) {
        return new ProposedColumn(name, from, "text", List.of(), Optional.empty(), false, Set.of(), Optional.empty());
    }

    ProposedColumn withNote(String addition) {
        return new ProposedColumn(
                name,
                from,
                type,
                formats,
                expr,
                complete,
                nulls,
                Optional.of(note.map(first -> first + "; ").orElse("") + addition));
    }

    boolean isTime() {
        return type.equals("timestamp") || type.equals("date");
    }

    boolean isNested() {
        return from.stream().anyMatch(source -> source.startsWith("$."));
    }
}
