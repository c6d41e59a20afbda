package dev.freshet.ingest.topic;

import dev.freshet.ingest.feed.CommitOutcomes;
import dev.freshet.ingest.feed.FeedRunner;
import dev.freshet.ingest.feed.FeedRunnerFactory;
import dev.freshet.ingest.feed.IngestContext;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.definition.TopicSource;
import dev.freshet.model.directory.Change;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.directory.CommitProposal;
import dev.freshet.model.directory.Directory;
import dev.freshet.model.directory.TopicOffsets;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.model.topic.TopicReconciler;
import dev.freshet.service.kafka.KafkaCluster;
import dev.freshet.service.kafka.KafkaClusters;
import dev.freshet.store.Warehouse;
import dev.freshet.store.log.CommitOutcome;
import dev.freshet.store.log.TableLog;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.function.DoubleSupplier;
import java.util.function.Predicate;
import org.apache.kafka.common.KafkaException;

/** Creates the runners of topic tables. Every replica runs each such table, and reads the partitions that it owns. */
public final class TopicFeeds implements FeedRunnerFactory {
    private static final Duration SHUTDOWN_TIMEOUT = Duration.ofSeconds(5);

    /**
     * The limits of one replica.
     *
     * @param idleTimeout a partition with no record for this long does not hold the safe edge back
     */
    public record Options(int maxConcurrentLoads, long maxBatchBytes, Duration idleTimeout) {}

    /** What the runners of one replica share. {@code ownsKey} tests whether a key is in this replica's shards. */
    record Environment(
            IngestContext context,
            KafkaClusters clusters,
            TopicLoader loader,
            Options options,
            Semaphore loadPermits,
            Predicate<String> ownsKey,
            MeterRegistry meters) {}

    private final Environment environment;
    private final Queue<TopicFeedRunner> runners = new ConcurrentLinkedQueue<>();

    public TopicFeeds(
            IngestContext context,
            Path scratchDirectory,
            KafkaClusters clusters,
            Options options,
            Predicate<String> ownsKey,
            MeterRegistry meters) {
        this.environment = new Environment(
                context,
                clusters,
                new TopicLoader(context, scratchDirectory),
                options,
                new Semaphore(options.maxConcurrentLoads(), true),
                ownsKey,
                meters);
    }

    @Override
    public boolean supports(Table table) {
        return table.findFeed().flatMap(Feed::topic).isPresent();
    }

    @Override
    public boolean runsOnEveryReplica() {
        return true;
    }

    @Override
    public FeedRunner createRunner(Table table, DoubleSupplier priority) {
        runners.removeIf(TopicFeedRunner::isTerminated);
        TopicFeedRunner runner = new TopicFeedRunner(environment, table);
        runners.add(runner);
        Gauge.builder("freshet.ingest.topic.lag", table.name(), name -> (double) getLag(name))
                .tag("table", table.getOwnerName())
                .description("Offsets between the table and the end of its topic")
                .strongReference(true)
                .register(environment.meters());
        return runner;
    }

    /** Lets {@code table} continue after records that can no longer be read, and describes them. Empty if none are lost. */
    public Optional<String> skipLostRecords(Table table) {
        TopicSource source = table.findFeed()
                .flatMap(Feed::topic)
                .orElseThrow(() -> new FreshetException(
                        ErrorCode.CONFLICT,
                        "Table '" + table.name() + "' has no `topic`, so it has no records to skip."));
        TopicClient client = new TopicClient(environment.clusters().getCluster(source.topic()), source);
        TableLog log = environment.context().warehouse().getLog(table);
        Directory base = log.fetchLatest();
        TopicReconciler.Reconciliation reconciliation;
        try {
            reconciliation = client.reconcile(table, base, client.fetchMetadata(base));
        } catch (KafkaException e) {
            throw new FreshetException(
                    ErrorCode.SERVICE_UNAVAILABLE, KafkaCluster.describeFailure(source.topic(), e), e);
        }
        if (reconciliation.loss().isPresent()) {
            List<Change> changes = new ArrayList<>(reconciliation.changes());
            changes.add(new Change.SetFeedError(Optional.empty()));
            CommitProposal proposal = new CommitProposal(Commit.Kind.EDGE, changes, Optional.empty());
            if (CommitOutcomes.requireKnown(log.commit(head ->
                            head.ingestState().equals(base.ingestState()) ? Optional.of(proposal) : Optional.empty()))
                    instanceof CommitOutcome.Conflict) {
                throw new FreshetException(
                        ErrorCode.CONFLICT,
                        "The offsets of table '" + table.name() + "' changed during the request; try again.");
            }
        }
        return reconciliation.loss();
    }

    @Override
    public void close() {
        runners.forEach(runner -> runner.awaitTermination(SHUTDOWN_TIMEOUT));
    }

    private long getLag(String tableName) {
        Warehouse warehouse = environment.context().warehouse();
        return warehouse
                .getCatalogLog()
                .getCached()
                .findTable(tableName)
                .flatMap(table -> warehouse.getLog(table).getCached().findTopicOffsets())
                .map(TopicOffsets::getLag)
                .orElse(0L);
    }
}
