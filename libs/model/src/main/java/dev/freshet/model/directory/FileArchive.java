package dev.freshet.model.directory;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.freshet.model.time.TimeRange;
import java.util.List;
import java.util.Optional;

/**
 * The file records of a table that are kept in the store, and not in memory.
 *
 * @param segments oldest first; a record shadows those with its file number in earlier segments
 * @param unreloadedRange spans the {@link FileRecord#findUnreloadedRange} of every record that was ever archived
 */
public record FileArchive(
        @JsonProperty("segments") List<DataObject> segments,
        @JsonProperty("unreloadedRange") Optional<TimeRange> unreloadedRange) {
    public static final FileArchive EMPTY = new FileArchive(List.of(), Optional.empty());
}
