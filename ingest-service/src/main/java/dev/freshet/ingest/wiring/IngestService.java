package dev.freshet.ingest.wiring;

import dev.freshet.bus.MessageBus;
import dev.freshet.bus.ShardAssigner;
import dev.freshet.bus.message.FeedMessage;
import dev.freshet.bus.message.ScanFeeds;
import dev.freshet.engine.SqlEngine;
import dev.freshet.ingest.feed.FeedSupervisor;
import dev.freshet.ingest.feed.IngestContext;
import dev.freshet.ingest.feed.ScanRequestHandler;
import dev.freshet.ingest.file.FileFeeds;
import dev.freshet.ingest.http.FeedCommands;
import dev.freshet.ingest.topic.TopicFeeds;
import dev.freshet.landing.FeedSource;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.directory.FileRecord;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.service.kafka.KafkaClusters;
import dev.freshet.service.wiring.EngineFactory;
import dev.freshet.store.Warehouse;
import dev.freshet.store.files.FileRecordStore;
import dev.freshet.tables.TableReader;
import dev.freshet.tables.TableWriter;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import io.smallrye.reactive.messaging.annotations.Blocking;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.time.InstantSource;
import java.util.List;
import java.util.Locale;
import org.eclipse.microprofile.reactive.messaging.Incoming;

/** Wires the ingest service, and starts and stops it. */
@Singleton
final class IngestService {
    private static final System.Logger LOG = System.getLogger(IngestService.class.getName());

    private final IngestContext context;
    private final FeedSource source;
    private final MessageBus bus;
    private final MeterRegistry meters;
    private final FileFeeds fileFeeds;
    private final TopicFeeds topicFeeds;
    private final FeedSupervisor supervisor;
    private final ScanRequestHandler scans;
    private volatile ShardAssigner.ShardAssignment assignment = key -> false;

    IngestService(
            Warehouse warehouse,
            EngineFactory engines,
            TableReader reader,
            TableWriter writer,
            FeedSource source,
            MessageBus bus,
            MeterRegistry meters,
            InstantSource clock,
            IngestSettings settings,
            KafkaClusters clusters) {
        if (settings.loadConcurrency() < 1 || settings.listInterval().toMillis() < 1) {
            throw new FreshetException(
                    ErrorCode.BAD_CONFIGURATION,
                    "freshet.ingest.loads and freshet.ingest.list-every must be positive.");
        }
        SqlEngine engine = engines.openEngine(
                "ingest", source.landing().getDirectory().stream().toList());
        this.context = new IngestContext(
                warehouse,
                engine,
                reader,
                writer,
                FileRecordStore.createMapped(warehouse.getStore(), source.scratch()),
                clock);
        this.source = source;
        this.bus = bus;
        this.meters = meters;
        this.fileFeeds = new FileFeeds(
                context,
                source,
                new FileFeeds.Options(
                        settings.loadConcurrency(),
                        settings.listInterval(),
                        FileFeeds.Options.DEFAULT_MAX_RECENT_RECORD_COUNT),
                new FileFeeds.Peers(key -> assignment.ownsKey(key), bus::send),
                this::recordMetrics);
        this.topicFeeds = new TopicFeeds(
                context,
                source.scratch(),
                clusters,
                new TopicFeeds.Options(
                        settings.loadConcurrency(),
                        settings.batchSize().asLongValue(),
                        settings.partitionIdleTimeout()),
                key -> assignment.ownsKey(key),
                meters);
        this.supervisor = new FeedSupervisor(warehouse, List.of(fileFeeds, topicFeeds), id -> assignment.ownsKey(id));
        this.scans = new ScanRequestHandler(supervisor, bus::send);
    }

    @Produces
    @Singleton
    FeedCommands createCommands(IngestSettings settings) {
        return new FeedCommands(
                context, source.landing(), settings.maxUploadSize().asLongValue(), bus::send);
    }

    void start(@Observes StartupEvent event, ShardAssigner shares) {

        meters.gauge("freshet.ingest.waiting.files", fileFeeds, FileFeeds::countPendingFiles);
        fileFeeds.start();
        supervisor.start();
        assignment = shares.joinGroup(ShardAssigner.Group.INGEST, supervisor::requestReconcile);
        supervisor.requestReconcile();
    }

    void stop(@Observes ShutdownEvent event) {
        supervisor.close();
        source.landing().close();
    }

    /** A message that cannot be handled is dropped: scans are repeated, and files are found by listing. */
    @Incoming("ingest-feeds")
    @Blocking(MessageBus.WORKER_POOL)
    void onMessage(FeedMessage message) {
        try {
            if (message instanceof ScanFeeds request) {
                scans.handleRequest(request);
            } else {
                fileFeeds.onMessage(message);
            }
        } catch (FreshetException e) {
            LOG.log(System.Logger.Level.DEBUG, "A message was dropped: {0}", e.getMessage());
        }
    }

    private void recordMetrics(Table table, List<FileRecord> files) {
        for (FileRecord file : files) {
            String state = file.state().name().toLowerCase(Locale.ROOT);
            meters.counter("freshet.ingest.files", "table", table.name(), "state", state)
                    .increment();
            file.error()
                    .ifPresent(error -> LOG.log(
                            System.Logger.Level.WARNING,
                            "{0}: {1} was not loaded. {2}",
                            table.name(),
                            file.path(),
                            error));
        }
    }

    @Produces
    @Singleton
    TopicFeeds getTopicFeeds() {
        return topicFeeds;
    }
}
