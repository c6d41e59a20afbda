package dev.freshet.propagator.sink;

import dev.freshet.bus.MessageBus;
import dev.freshet.bus.message.AlertConditionReported;
import dev.freshet.engine.SqlEngine;
import dev.freshet.engine.SqlSession;
import dev.freshet.model.alert.AlertCondition;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.Sink;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.time.Times;
import dev.freshet.runtime.ExponentialBackoff;
import dev.freshet.runtime.KeyedTaskScheduler;
import dev.freshet.runtime.Threads;
import dev.freshet.service.kafka.KafkaCluster;
import dev.freshet.store.Warehouse;
import dev.freshet.store.log.LogListener;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * Runs the sinks of the tables that this replica owns. They have their own threads and only read committed versions, so
 * a destination's outage never delays an update. Thread-safe.
 */
final class SinkSupervisor implements LogListener, AutoCloseable {
    private static final String SINK_FAILING = "sink_failing";
    private static final System.Logger LOG = System.getLogger(SinkSupervisor.class.getName());
    private static final int THREAD_COUNT = 4;
    private static final ExponentialBackoff BACKOFF =
            new ExponentialBackoff(Duration.ofMillis(250), Duration.ofSeconds(30));

    /** Recovers from lost notifications, and notices a recreated topic. */
    private static final Duration POLL_INTERVAL = Duration.ofSeconds(30);

    private record SinkKey(String tableId, Sink sink) {}

    /** Confined to the run of its key. */
    private static final class SinkState {
        @Nullable
        SinkWriter writer;

        Optional<AlertCondition> condition = Optional.empty();
        int failureCount;
        Instant retryAt = Times.BEGINNING;
    }

    private final Warehouse warehouse;
    private final Supplier<SqlEngine> engine;
    private final BiFunction<Table, Sink, SinkWriter> writerFactory;
    private final Predicate<String> ownsTable;
    private final MessageBus bus;
    private final InstantSource clock;
    private final KeyedTaskScheduler<SinkKey> scheduler;
    private final Map<SinkKey, SinkState> states = new ConcurrentHashMap<>();
    private final ScheduledExecutorService poller = Threads.newScheduler("sink-catalog");

    /** The tables that have sinks. */
    private volatile Map<String, Table> tablesById = Map.of();

    SinkSupervisor(
            Warehouse warehouse,
            Supplier<SqlEngine> engine,
            BiFunction<Table, Sink, SinkWriter> writerFactory,
            Predicate<String> ownsTable,
            MessageBus bus,
            InstantSource clock) {
        this.warehouse = warehouse;
        this.engine = engine;
        this.writerFactory = writerFactory;
        this.ownsTable = ownsTable;
        this.bus = bus;
        this.clock = clock;
        this.scheduler = new KeyedTaskScheduler<>("sink", THREAD_COUNT, clock, this::runSink);
    }

    /** Starts following the catalog. It does not wait for the store. */
    void start() {
        var unused = poller.scheduleWithFixedDelay(this::pollCatalog, 0, POLL_INTERVAL.toSeconds(), TimeUnit.SECONDS);
    }

    /** To be called when this replica's shards change. */
    void scheduleAllSinks() {
        tablesById.values().forEach(this::scheduleSinks);
        states.keySet().forEach(scheduler::scheduleNow);
    }

    @Override
    public void onAdvanced(Directory directory) {
        Optional.ofNullable(tablesById.get(directory.tableId())).ifPresent(this::scheduleSinks);
    }

    @Override
    public void onCatalogAdvanced(Catalog catalog) {
        poller.execute(this::pollCatalog);
    }

    @Override
    public void close() {
        poller.shutdown();
        scheduler.close();
    }

    private void pollCatalog() {
        try {
            tablesById = warehouse.getCatalogLog().fetchLatest().getTables().stream()
                    .filter(table -> !table.definition().getSinks().isEmpty())
                    .collect(Collectors.toMap(Table::id, table -> table));
            scheduleAllSinks();
        } catch (FreshetException e) {
            LOG.log(System.Logger.Level.DEBUG, "Cannot read the catalog for the sinks; retrying.", e);
        }
    }

    private void scheduleSinks(Table table) {
        table.definition().getSinks().forEach(sink -> scheduler.scheduleNow(new SinkKey(table.id(), sink)));
    }

    private void runSink(SinkKey key) {
        SinkState state = states.computeIfAbsent(key, absent -> new SinkState());
        Optional<Table> table = Optional.ofNullable(tablesById.get(key.tableId()))
                .filter(current ->
                        current.definition().getSinks().contains(key.sink()) && ownsTable.test(current.id()));
        if (table.isEmpty()) {
            states.remove(key);
            closeWriter(state);
            clearAlert(state);
            return;
        }
        if (!clock.instant().isBefore(state.retryAt)) {
            writeSink(table.get(), key.sink(), state);
        }
        if (state.failureCount > 0) {
            scheduler.scheduleAt(key, state.retryAt);
        }
    }

    private void writeSink(Table table, Sink sink, SinkState state) {
        try (SqlSession session = engine.get().openSession()) {
            if (state.writer == null) {
                state.writer = writerFactory.apply(table, sink);
            }
            state.writer.writeUpTo(session, table, warehouse.fetchReadable(table));
            state.failureCount = 0;
            clearAlert(state);
        } catch (RuntimeException e) {
            closeWriter(state);
            state.retryAt = clock.instant().plus(BACKOFF.getDelay(++state.failureCount));
            if (state.failureCount > 1) {
                raiseAlert(table, sink, state, e);
            }
        }
    }

    private void raiseAlert(Table table, Sink sink, SinkState state, RuntimeException failure) {
        String cause = failure instanceof KafkaException kafka
                ? KafkaCluster.describeFailure(sink.topic().orElseThrow(), kafka)
                : failure instanceof FreshetException known && known.code() == ErrorCode.VERSION_GONE
                        ? "The changes after its last version are no longer retained. Rename the sink, or recreate its topic, to publish a new snapshot."
                        : failure instanceof FreshetException ? failure.getMessage() : ErrorCode.INTERNAL.description();
        AlertCondition condition = new AlertCondition(
                SINK_FAILING, table.name(), sink.name(), "Sink '" + sink.name() + "' fails. " + cause);
        if (state.condition.isEmpty()) {
            LOG.log(System.Logger.Level.WARNING, "Table '" + table.name() + "': " + condition.message(), failure);
        }
        state.condition = Optional.of(condition);
        bus.send(new AlertConditionReported(condition, true));
    }

    private void clearAlert(SinkState state) {
        state.condition.ifPresent(condition -> bus.send(new AlertConditionReported(condition, false)));
        state.condition = Optional.empty();
    }

    private static void closeWriter(SinkState state) {
        if (state.writer != null) {
            state.writer.close();
            state.writer = null;
        }
    }
}
