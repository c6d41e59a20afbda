package dev.freshet.model.feed;

import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.time.Times;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The limits that input which has arrived but is not loaded imposes on a raw table's safe edge and floor.
 *
 * @param maxSafeEdge the safe edge may not pass this
 * @param punctuation the latest punctuation that was committed before the landing area was last listed
 * @param hasBacklog whether the floor must stay where it is
 * @param now the clock's time; the safe edge neither passes it nor follows rows that are ahead of it
 */
public record PendingInput(Instant maxSafeEdge, Optional<Instant> punctuation, boolean hasBacklog, Instant now) {
    /** No file waits. */
    public static PendingInput none(Instant now) {
        return new PendingInput(Times.END, Optional.empty(), false, now);
    }

    /** The safe edge if no input were pending; {@link Times#BEGINNING} if there would be none. */
    public Instant computeUnblockedEdge(Table table, Directory directory) {
        Instant latenessEdge = table.findFeed()
                .flatMap(Feed::lateness)
                .flatMap(lateness ->
                        directory.getWorkingContents().findNewestRow(now).map(newest -> Times.minus(newest, lateness)))
                .orElse(Times.BEGINNING);
        return Times.min(
                now.truncatedTo(ChronoUnit.MICROS), Times.max(latenessEdge, punctuation.orElse(Times.BEGINNING)));
    }

    /** The changes that update the safe edge and the backlog flag. The edge never decreases. */
    public List<Change> buildChanges(Table table, Directory directory) {
        List<Change> changes = new ArrayList<>();
        Instant edge = Times.min(maxSafeEdge, computeUnblockedEdge(table, directory));
        if (edge.isAfter(directory.marks().safeEdge().orElse(Times.BEGINNING))) {
            changes.add(new Change.SetSafeEdge(Optional.of(edge)));
        }
        if (hasBacklog != directory.marks().hasBacklog()) {
            changes.add(new Change.SetBacklog(hasBacklog));
        }
        return changes;
    }
}
