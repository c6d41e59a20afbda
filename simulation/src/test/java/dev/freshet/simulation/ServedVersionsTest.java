package dev.freshet.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.bus.message.Job;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.CommitProposal;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.IcebergKeys;
import dev.freshet.propagator.maintenance.GarbageCollector;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Garbage collection of versions that were served to readers. The time-travel window here is much shorter than
 * Iceberg's grace period.
 */
class ServedVersionsTest extends InterleavingFixture {
    private String id;
    private String firstObject;

    @BeforeEach
    void createIdleRawTable() {
        warehouse.define(SimulatedTable.raw("b"));
        load("b", "first", row(0, 1));
        id = warehouse.getTable("b").id();
        firstObject = warehouse.store.list(DataObject.getKeyPrefix(id)).get(0);
        warehouse.advanceClock(Duration.ofDays(3));
    }

    @Test
    void collectsServedVersionAfterGracePeriod() {
        List<String> servedKeys = writeIcebergFiles();
        load("b", "first", row(0, 2));
        List<String> current = writeIcebergFiles();

        collectAfter(IcebergKeys.GRACE_PERIOD);
        assertThat(listKeys()).contains(firstObject).containsAll(servedKeys);

        collectAfter(Duration.ofMinutes(30));
        assertThat(listKeys())
                .doesNotContain(firstObject)
                .doesNotContainAnyElementsOf(servedKeys)
                .containsAll(current);
    }

    @Test
    void collectsUnservedVersionWithoutGracePeriod() {
        load("b", "first", row(0, 2));
        writeIcebergFiles();

        collectAfter(Duration.ofMinutes(30));
        assertThat(listKeys()).doesNotContain(firstObject);
    }

    @Test
    void keepsSharedManifestAndFilesOfOtherWriters() {
        String shared = IcebergKeys.buildKey(id, 1023, "shared.avro");
        String foreign = IcebergKeys.getKeyPrefix(id) + "data/00000-0-refused.parquet";
        List.of(shared, foreign).forEach(key -> warehouse.store.write(key, new byte[0]));
        load("b", "first", row(0, 2));

        collectAfter(Duration.ofDays(1));
        assertThat(warehouse.store.list(IcebergKeys.getKeyPrefix(id))).containsExactly(shared, foreign);
    }

    @Test
    void retainsReleasedVersionFromItsReplacement() {
        release(warehouse.getLog("b").fetchLatest().version());
        load("b", "first", row(0, 2));
        collectAfter(Duration.ofDays(1));
        Instant held = warehouse.now();
        warehouse.advanceClock(Duration.ofSeconds(1));
        release(warehouse.getLog("b").fetchLatest().version());

        collectAfter(Duration.ofMinutes(1));
        assertThat(warehouse
                        .getLog("b")
                        .getReadable(warehouse.getLog("b").getAsOf(held))
                        .getReferencedKeys())
                .contains(firstObject);
        assertThat(listKeys()).contains(firstObject);

        collectAfter(Duration.ofMinutes(30));
        assertThat(listKeys()).doesNotContain(firstObject);
    }

    @Test
    void appliesGracePeriodToDroppedTable() {
        writeIcebergFiles();
        warehouse.drop("b");
        GarbageCollector collector = new GarbageCollector(
                warehouse.startProcess(),
                warehouse.clock,
                SimulatedWarehouse.TIME_TRAVEL,
                SimulatedWarehouse.QUERY_TIMEOUT);

        warehouse.advanceClock(IcebergKeys.GRACE_PERIOD);
        collector.collectDroppedTables();
        assertThat(listKeys()).contains(firstObject);

        warehouse.advanceClock(Duration.ofMinutes(30));
        collector.collectDroppedTables();
        assertThat(listKeys()).isEmpty();
    }

    /** Writes the files that the Iceberg catalog would write for the newest version. */
    private List<String> writeIcebergFiles() {
        long version = warehouse.getLog("b").fetchLatest().version();
        List<String> keys =
                List.of(IcebergKeys.buildKey(id, version, "m.avro"), IcebergKeys.buildMetadataKey(id, version, "m"));
        keys.forEach(key -> warehouse.store.write(key, new byte[0]));
        return keys;
    }

    private void release(long version) {
        warehouse
                .getLog("b")
                .commit(head ->
                        Optional.of(CommitProposal.of(Commit.Kind.RELEASE, new Change.Release(Optional.of(version)))));
    }

    private void collectAfter(Duration time) {
        warehouse.advanceClock(time);
        runToCompletion(Job.Kind.COLLECT, "b");
    }

    private List<String> listKeys() {
        return warehouse.store.list("tables/" + id + "/");
    }
}
