package dev.freshet.ingest.file;

import static dev.freshet.ingest.file.TestReplica.toHourRanges;
import static dev.freshet.ingest.file.TestReplica.toInstant;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.FileIds;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.model.feed.PendingInput;
import dev.freshet.model.feed.PreparedLoad;
import dev.freshet.model.time.Times;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** What may happen to a directory between the reading of a file and its commit. */
class PreparedLoadTest extends SingleReplicaTest {
    private Table table;
    private Directory base;

    @Test
    void rejectsLoadAfterFloorPassedItsRows() {
        PreparedLoad load = prepareLoadAtHourFive();

        assertThat(load.buildProposal(applyToBase(new Change.Expire(toInstant(5))), PendingInput.none(Times.END)))
                .isPresent();
        assertThat(load.buildProposal(applyToBase(new Change.Expire(toInstant(6))), PendingInput.none(Times.END)))
                .isEmpty();
    }

    @Test
    void rejectsLoadWhoseRowsBecameLateUnderLateReject() {
        Change edge = new Change.SetSafeEdge(Optional.of(toInstant(6)));

        assertThat(prepareLoadAtHourFive().isValidOn(applyToBase(edge))).isTrue();
        assertThat(prepareLoadAtHourFive("late: reject").isValidOn(applyToBase(edge)))
                .isFalse();
    }

    @Test
    void rejectsLoadAfterIdWasTakenOrRevisionChanged() {
        PreparedLoad load = prepareLoadAtHourFive();
        FileRecord other = FileRecord.createUnread("polls/other.csv", FileIds.getFirstId(0), toInstant(0));

        assertThat(load.isValidOn(applyToBase(new Change.RecordFiles(List.of(other)))))
                .isFalse();
        assertThat(load.isValidOn(applyToBase(new Change.BeginRevision(table.revision() + 1, table.schema()))))
                .isFalse();
    }

    @Test
    void holdsFirstRowsOfTableWithHoldCheck() {
        PreparedLoad load = prepareLoadAtHourFive("checks: {sane: {assert: octets > 0, on_fail: hold}}");

        assertThat(load.buildProposal(base, PendingInput.none(Times.END))
                        .orElseThrow()
                        .changes())
                .contains(new Change.Release(Optional.of(base.version())));
    }

    private PreparedLoad prepareLoadAtHourFive(String... keys) {
        replica.defineTable(keys);
        table = replica.getTable();
        Directory empty = Directory.empty(table.id());
        base = empty.preview(
                PreparedLoad.proposeRevision(table, empty).orElseThrow().changes());
        FileRecord file = FileRecord.createUnread("polls/a.csv", FileIds.getFirstId(0), toInstant(0));
        return new PreparedLoad(
                table,
                base,
                List.of(file),
                new Change.ReplaceObjects(List.of(), List.of()),
                toHourRanges(5),
                toInstant(5),
                Optional.empty(),
                List.of(new Change.RecordFiles(List.of(file))));
    }

    private Directory applyToBase(Change change) {
        return base.preview(List.of(change));
    }
}
