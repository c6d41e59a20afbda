package dev.freshet.query.postgres;

import dev.freshet.query.execution.SnapshotFactory;
import dev.freshet.query.execution.WarehouseSnapshot;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** A session's transaction and settings. A transaction reads one snapshot of every table. Not thread-safe. */
final class SessionState {
    private static final int MAX_SAVEPOINTS = 1000;

    /** {@code current} includes the values of SET LOCAL, and {@code committed} does not. */
    private record ScopedSettings(SessionSettings current, SessionSettings committed) {}

    private record Savepoint(String name, ScopedSettings settings) {}

    private final SnapshotFactory snapshots;
    private final SessionSettings defaults;
    private ScopedSettings settings;

    /** Empty outside a transaction. The first element is the start of the transaction. */
    private final List<Savepoint> savepoints = new ArrayList<>();

    /** By the value of {@code freshet.as_of}. A query's thread creates the snapshot, at the transaction's first query. */
    private final Map<Optional<Instant>, Supplier<WarehouseSnapshot>> transactionSnapshots = new HashMap<>();

    private boolean hasFailed;

    SessionState(SnapshotFactory snapshots, SessionSettings defaults) {
        this.snapshots = snapshots;
        this.defaults = defaults;
        this.settings = new ScopedSettings(defaults, defaults);
    }

    SessionSettings getSettings() {
        return settings.current();
    }

    boolean isInTransaction() {
        return !savepoints.isEmpty();
    }

    boolean hasFailed() {
        return hasFailed;
    }

    /** The status byte of ReadyForQuery. */
    char getStatus() {
        return hasFailed ? 'E' : isInTransaction() ? 'T' : 'I';
    }

    void onError() {
        hasFailed = isInTransaction();
    }

    Supplier<WarehouseSnapshot> getSnapshot() {
        Optional<Instant> asOf = getSettings().getAsOf();
        return isInTransaction()
                ? transactionSnapshots.computeIfAbsent(asOf, snapshots::createShared)
                : () -> snapshots.create(asOf);
    }

    void set(PostgresStatement.SetStatement statement) {
        String value = statement.value().orElseGet(() -> defaults.values().getOrDefault(statement.name(), ""));
        SessionSettings changed = settings.current().with(statement.name(), value);
        if (!statement.isLocal()) {
            settings = new ScopedSettings(
                    changed, settings.committed().with(statement.name(), changed.get(statement.name())));
        } else if (isInTransaction()) {
            settings = new ScopedSettings(changed, settings.committed());
        }
    }

    void resetSettings() {
        settings = new ScopedSettings(defaults, defaults);
    }

    void begin() {
        if (!isInTransaction()) {
            savepoints.add(new Savepoint("", settings));
        }
    }

    void end(boolean isCommit) {
        SessionSettings result = isCommit || !isInTransaction()
                ? settings.committed()
                : savepoints.get(0).settings().committed();
        settings = new ScopedSettings(result, result);
        savepoints.clear();
        transactionSnapshots.clear();
        hasFailed = false;
    }

    void requireTransaction(String command) {
        if (!isInTransaction()) {
            throw new PostgresException(
                    PostgresException.NO_ACTIVE_TRANSACTION, command + " can be used only in a transaction.");
        }
    }

    void addSavepoint(String name) {
        requireTransaction("SAVEPOINT");
        if (savepoints.size() > MAX_SAVEPOINTS) {
            throw new PostgresException(
                    PostgresException.LIMIT_EXCEEDED, "A transaction may have " + MAX_SAVEPOINTS + " savepoints.");
        }
        savepoints.add(new Savepoint(name, settings));
    }

    void releaseSavepoint(String name) {
        savepoints.subList(findSavepoint(name), savepoints.size()).clear();
    }

    void rollBackToSavepoint(String name) {
        int index = findSavepoint(name);
        settings = savepoints.get(index).settings();
        savepoints.subList(index + 1, savepoints.size()).clear();
        hasFailed = false;
    }

    private int findSavepoint(String name) {
        return IntStream.range(1, savepoints.size())
                .filter(i -> savepoints.get(i).name().equals(name))
                .max()
                .orElseThrow(() -> new PostgresException(
                        PostgresException.INVALID_SAVEPOINT, "There is no savepoint '" + name + "'."));
    }
}
