package dev.freshet.scheduler.events;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.bus.Event;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.CommitProposal;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.scheduler.RecordingBus;
import dev.freshet.store.Warehouse;
import dev.freshet.store.object.FileSystemStore;
import dev.freshet.testkit.rowless.TableBuilder;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OutboxTest {
    private static final Instant MIDNIGHT = Instant.parse("2025-01-01T00:00:00Z");

    private final RecordingBus bus = new RecordingBus();
    private final Table table = TableBuilder.of("raw").build();
    private final List<Long> notifiedVersions = new ArrayList<>();
    private Warehouse warehouse;
    private Outbox outbox;

    @BeforeEach
    void openWarehouse(@TempDir Path directory) {
        warehouse = new Warehouse(new FileSystemStore(directory), InstantSource.system(), Runnable::run);
        warehouse.getCatalogLog().commit(before -> List.of(table));
        commit(Commit.Kind.EDGE, new Change.BeginRevision(1, table.schema()));
        restart();
    }

    @Test
    void redeliversEventsAfterCursorWithSameIds() {
        commitUpdate(0);
        outbox.publishEvents();
        outbox.saveCursor();
        commitUpdate(1);
        outbox.publishEvents();
        restart();
        commitUpdate(2);
        outbox.publishEvents();

        assertThat(bus.events)
                .extracting(Event::id)
                .containsExactly("raw/2/updated", "raw/3/updated", "raw/3/updated", "raw/4/updated");
        assertThat(bus.events.get(2)).isEqualTo(bus.events.get(1));
    }

    @Test
    void publishesInOrderAfterOutage() {
        bus.down = true;
        IntStream.range(0, 120).forEach(this::commitUpdate);
        assertThatThrownBy(outbox::publishEvents).hasMessageContaining("broker is down");
        outbox.saveCursor();
        restart();

        bus.down = false;
        outbox.publishEvents();
        outbox.publishEvents();
        assertThat(bus.events)
                .extracting(event -> ((CommitEvents.TableUpdated) event.data()).version())
                .containsExactlyElementsOf(
                        LongStream.rangeClosed(2, 121).boxed().toList());
        assertThat(notifiedVersions)
                .containsExactlyElementsOf(
                        LongStream.rangeClosed(1, 121).boxed().toList());
    }

    @Test
    void publishesHeldVersionsOnRelease() {
        commit(Commit.Kind.EDGE, new Change.Release(Optional.of(1L)));
        commitUpdate(0);
        outbox.publishEvents();
        assertThat(bus.events).isEmpty();

        commit(Commit.Kind.RELEASE, new Change.Release(Optional.of(3L)));
        outbox.publishEvents();
        assertThat(bus.events).extracting(Event::id).containsExactly("raw/3/updated");
    }

    @Test
    void publishesRevisionOnlyForChangeBeforeSafeEdge() {
        commit(Commit.Kind.EDGE, new Change.SetSafeEdge(Optional.of(MIDNIGHT.plus(Duration.ofMinutes(150)))));
        commitUpdate(2);
        commitUpdate(1);
        outbox.publishEvents();

        assertThat(bus.events)
                .extracting(Event::id)
                .containsExactly("raw/2/updated", "raw/3/updated", "raw/4/updated", "raw/4/revised");
    }

    @Test
    void doesNotPublishDraft() {
        commit(Commit.Kind.BUILD, new Change.BeginRevision(2, table.schema()));
        commitUpdate(0);
        outbox.publishEvents();

        assertThat(bus.events).isEmpty();
    }

    private void restart() {
        outbox = new Outbox(
                warehouse, bus, () -> true, () -> {}, (source, commit) -> notifiedVersions.add(commit.version()));
        warehouse.addListener(outbox);
    }

    private void commitUpdate(int hour) {
        commit(
                Commit.Kind.UPDATE,
                new Change.Stamp(
                        TimeRanges.of(table.getPartitioning().getPartition(MIDNIGHT.plus(Duration.ofHours(hour))))));
    }

    private void commit(Commit.Kind kind, Change change) {
        warehouse.getLog(table).commit(head -> Optional.of(CommitProposal.of(kind, change)));
    }
}
