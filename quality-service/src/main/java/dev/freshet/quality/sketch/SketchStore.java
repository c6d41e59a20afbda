package dev.freshet.quality.sketch;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.freshet.checks.CheckResultLog;
import dev.freshet.checks.compiler.CheckInput;
import dev.freshet.checks.compiler.CompiledCheck;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.DataObject;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.time.TimeRange;
import dev.freshet.model.time.TimeRanges;
import dev.freshet.quality.engine.CheckedTable;
import dev.freshet.quality.engine.TableScans;
import dev.freshet.store.log.TableLog;
import dev.freshet.store.object.ObjectStore;
import dev.freshet.tables.TableReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.FilenameUtils;

/**
 * Stores the sketches of objects. A sketch is built on first use or in the background, and deleted after its object.
 * Thread-safe.
 */
public final class SketchStore {
    /** Cells and sampled rows kept in memory, at about 50 bytes each. */
    private static final long MAX_CACHE_WEIGHT = 1_500_000;

    /** A smaller object is quick to read on demand, and is likely to be compacted first. */
    private static final long MIN_PRECOMPUTED_ROW_COUNT = 100_000;

    private static final int PRECOMPUTE_BATCH_SIZE = 8;

    private final ObjectStore store;
    private final TableReader reader;
    private final Cache<String, ObjectSketch> cache = Caffeine.newBuilder()
            .maximumWeight(MAX_CACHE_WEIGHT)
            .<String, ObjectSketch>weigher((key, sketch) ->
                    10 + sketch.cells().size() + sketch.sample().size())
            .expireAfterAccess(Duration.ofMinutes(10))
            .build();

    private final Cache<CompiledCheck, String> fingerprints =
            Caffeine.newBuilder().weakKeys().build();

    public SketchStore(ObjectStore store, TableReader reader) {
        this.store = store;
        this.reader = reader;
    }

    /** Merges the sketches of the objects that overlap {@code range}. */
    public SketchMerger mergeRange(
            SqlSession session, CheckedTable checked, SketchBuilder sketchBuilder, TimeRange range) {
        List<DataObject> objects = checked.getObjects().findOverlapping(TimeRanges.of(range));
        return sketchBuilder.mergeSketches(
                objects.stream()
                        .map(createLoader(session, checked, sketchBuilder))
                        .toList(),
                range);
    }

    /** Merges the sketches of the whole table. Returns empty at the first sketch that does not cover every row. */
    public Optional<SketchMerger> mergeIfComplete(
            SqlSession session, CheckedTable checked, SketchBuilder sketchBuilder) {
        Function<DataObject, ObjectSketch> loader = createLoader(session, checked, sketchBuilder);
        List<ObjectSketch> sketches = new ArrayList<>();
        for (DataObject object : checked.getObjects().getAll()) {
            sketches.add(loader.apply(object));
            if (!sketches.get(sketches.size() - 1).isComplete()) {
                return Optional.empty();
            }
        }
        return Optional.of(sketchBuilder.mergeSketches(sketches, TimeRange.ALL));
    }

    /** Builds one batch of the sketches that large objects lack. Returns whether more are missing. */
    public boolean precomputeSketches(SqlSession session, CheckedTable checked, SketchBuilder sketchBuilder) {
        String prefix = getCheckPrefix(session, checked, sketchBuilder);
        Set<String> stored = Set.copyOf(store.list(prefix));
        List<DataObject> missing = checked.getObjects().getAll().stream()
                .filter(object ->
                        object.rows() >= MIN_PRECOMPUTED_ROW_COUNT && !stored.contains(prefix + getSketchName(object)))
                .toList();
        missing.stream()
                .limit(PRECOMPUTE_BATCH_SIZE)
                .forEach(object -> buildAndStore(session, checked, sketchBuilder, prefix, object));
        return missing.size() > PRECOMPUTE_BATCH_SIZE;
    }

    /** Deletes the sketches of objects that the table no longer has. */
    public void deleteOrphans(Table table, TableLog log) {
        List<String> keys = store.list(getTablePrefix(table));
        if (!keys.isEmpty()) {
            // The directory is read after the listing, so it has every live object that has a sketch.
            Directory latest = log.fetchLatest();
            Set<String> liveNames = Stream.of(latest, log.getReadable(latest))
                    .flatMap(version -> version.published().objects().getAll().stream())
                    .map(SketchStore::getSketchName)
                    .collect(Collectors.toSet());
            keys.stream()
                    .filter(key -> !liveNames.contains(FilenameUtils.getName(key)))
                    .forEach(store::delete);
        }
        cache.cleanUp();
    }

    private Function<DataObject, ObjectSketch> createLoader(
            SqlSession session, CheckedTable checked, SketchBuilder sketchBuilder) {
        String prefix = getCheckPrefix(session, checked, sketchBuilder);
        return object -> {
            String key = prefix + getSketchName(object);
            ObjectSketch sketch = cache.getIfPresent(key);
            if (sketch == null) {
                sketch = store.read(key)
                        .map(ObjectSketch::decode)
                        .orElseGet(() -> buildAndStore(session, checked, sketchBuilder, prefix, object));
                cache.put(key, sketch);
            }
            return sketch;
        };
    }

    private ObjectSketch buildAndStore(
            SqlSession session, CheckedTable checked, SketchBuilder sketchBuilder, String prefix, DataObject object) {
        try (TableScans scans = new TableScans(reader)) {
            CheckInput rows = CheckInput.of(scans.openScan(checked, List.of(object), TimeRanges.ALL));
            ObjectSketch sketch = sketchBuilder.buildSketch(
                    session, rows, new SplittableRandom(object.key().hashCode()).nextLong());
            store.write(prefix + getSketchName(object), sketch.encode());
            return sketch;
        }
    }

    private String getCheckPrefix(SqlSession session, CheckedTable checked, SketchBuilder sketchBuilder) {
        return getTablePrefix(checked.table())
                + fingerprints
                        .asMap()
                        .computeIfAbsent(
                                sketchBuilder.getCheck(), compiled -> sketchBuilder.computeFingerprint(session))
                + "/";
    }

    private static String getTablePrefix(Table table) {
        return CheckResultLog.getKeyPrefix(table) + "summaries/";
    }

    /** An object's deletion vector only grows, so its size identifies the object's live rows. */
    private static String getSketchName(DataObject object) {
        long deletedCount = object.rows() - object.getLiveRowCount();
        return FilenameUtils.getName(object.key()) + (deletedCount == 0 ? "" : "-" + deletedCount) + ".summary";
    }
}
