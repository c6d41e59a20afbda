package dev.freshet.model.directory;

import java.util.Optional;

/**
 * The rows of a table and its positions in time, whatever their source.
 *
 * @param published what readers and dependents see
 * @param draft the next revision, while it is being built
 */
public record TableState(TableContents published, Optional<TableContents> draft, Watermarks marks) {
    public static final TableState EMPTY = new TableState(TableContents.EMPTY, Optional.empty(), Watermarks.NONE);
}
