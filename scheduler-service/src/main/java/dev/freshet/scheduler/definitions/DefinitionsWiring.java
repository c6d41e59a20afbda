package dev.freshet.scheduler.definitions;

import dev.freshet.landing.FeedSource;
import dev.freshet.service.health.ReadinessGate;
import dev.freshet.service.kafka.KafkaClusters;
import dev.freshet.service.settings.WarehouseSettings;
import dev.freshet.service.wiring.EngineFactory;
import dev.freshet.store.Warehouse;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Applies the {@code tables/} directory before the service is ready, and then watches it. */
@Singleton
final class DefinitionsWiring {
    private @Nullable DefinitionDirectoryWatcher watcher;

    @Produces
    @Singleton
    static DefinitionService createDefinitionService(
            Warehouse warehouse,
            WarehouseSettings settings,
            EngineFactory engines,
            Provider<FeedSource> feeds,
            KafkaClusters clusters) {
        return new DefinitionService(
                warehouse,
                settings.definitions(),
                () -> engines.openEngine("definitions", List.of()),
                path -> feeds.get().landing().findFile(path).isPresent(),
                clusters::validateDefinition);
    }

    @Produces
    @Singleton
    static TableControls createTableControls(Warehouse warehouse, DefinitionService definitions) {
        return new TableControls(warehouse.getCatalogLog(), definitions);
    }

    void start(
            @Observes StartupEvent event,
            DefinitionService definitions,
            WarehouseSettings settings,
            ReadinessGate readiness)
            throws IOException {
        if (settings.definitions().isPresent()) {
            ReadinessGate.Hold hold = readiness.acquireHold("The definitions are being applied.");
            watcher = new DefinitionDirectoryWatcher(settings.definitions().get(), () -> {
                definitions.applyDirectory();
                hold.release();
            });
        }
    }

    void stop(@Observes ShutdownEvent event) throws IOException {
        if (watcher != null) {
            watcher.close();
        }
    }
}
