package dev.freshet.propagator.sink;

import com.google.common.base.Suppliers;
import dev.freshet.bus.MessageBus;
import dev.freshet.bus.ShardAssigner;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.Sink;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.service.kafka.KafkaClusters;
import dev.freshet.service.settings.KafkaSettings;
import dev.freshet.service.wiring.DataDirectory;
import dev.freshet.service.wiring.EngineFactory;
import dev.freshet.store.Warehouse;
import dev.freshet.store.object.S3Client;
import dev.freshet.store.object.S3Location;
import dev.freshet.store.object.S3Store;
import dev.freshet.tables.ChangeReader;
import dev.freshet.tables.TableReader;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.function.Supplier;

/** Wires the sinks, and starts and stops them. The engine and the group membership wait for the first table with a sink. */
@Singleton
final class SinkService {
    private final Warehouse warehouse;
    private final TableReader reader;
    private final KafkaClusters clusters;
    private final SinkSettings settings;
    private final String kafkaPrefix;
    private final DataDirectory directories;
    private final Provider<S3Client> s3;
    private final MeterRegistry meters;
    private final SinkSupervisor supervisor;
    private final Supplier<ShardAssigner.ShardAssignment> assignment;

    SinkService(
            Warehouse warehouse,
            TableReader reader,
            EngineFactory engines,
            KafkaClusters clusters,
            SinkSettings settings,
            KafkaSettings kafkaSettings,
            DataDirectory directories,
            Provider<S3Client> s3,
            ShardAssigner shards,
            MessageBus bus,
            InstantSource clock,
            MeterRegistry meters) {
        this.warehouse = warehouse;
        this.reader = reader;
        this.clusters = clusters;
        this.settings = settings;
        this.kafkaPrefix = kafkaSettings.prefix();
        this.directories = directories;
        this.s3 = s3;
        this.meters = meters;
        this.assignment = Suppliers.memoize(() -> shards.joinGroup(ShardAssigner.Group.SINKS, this::scheduleAllSinks));
        this.supervisor = new SinkSupervisor(
                warehouse,
                Suppliers.memoize(() -> engines.openEngine("sinks", List.of())),
                this::createWriter,
                tableId -> assignment.get().ownsKey(tableId),
                bus,
                clock);
    }

    void start(@Observes StartupEvent event) {
        warehouse.addListener(supervisor);
        supervisor.start();
    }

    void stop(@Observes ShutdownEvent event) {
        supervisor.close();
    }

    private void scheduleAllSinks() {
        supervisor.scheduleAllSinks();
    }

    private SinkWriter createWriter(Table table, Sink sink) {
        Counter rowCounter = meters.counter("freshet.sink.rows", "table", table.name(), "sink", sink.name());
        if (sink.topic().isPresent()) {
            return new TopicSinkWriter(
                    warehouse,
                    new ChangeReader(reader),
                    clusters.getCluster(sink.topic().get()),
                    sink,
                    kafkaPrefix + ".sink." + table.id() + "." + sink.name(),
                    rowCounter);
        }
        String location = settings.exportRoot()
                .orElseThrow(() -> new FreshetException(
                        ErrorCode.BAD_CONFIGURATION, "It has `files`, and freshet.export-root is not set."));
        ExportRoot root = S3Location.parse(location)
                .<ExportRoot>map(bucket -> new ExportRoot.BucketRoot(new S3Store(s3.get(), bucket)))
                .orElseGet(() -> new ExportRoot.DirectoryRoot(Path.of(location)));
        return new FileSinkWriter(
                warehouse.getStore(), reader, root, location, sink, directories.getScratchDirectory(), rowCounter);
    }
}
