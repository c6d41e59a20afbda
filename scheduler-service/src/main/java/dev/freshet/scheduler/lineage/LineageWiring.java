package dev.freshet.scheduler.lineage;

import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.runtime.Threads;
import dev.freshet.scheduler.events.Outbox;
import dev.freshet.service.settings.WarehouseSettings;
import dev.freshet.store.Warehouse;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.net.URI;

/** Refers to no class of the OpenLineage client, so none is loaded while lineage is disabled. */
@Singleton
final class LineageWiring {
    private static final int QUEUE_CAPACITY = 10_000;

    @Produces
    @Singleton
    Outbox.PublicationListener createLineageListener(
            LineageSettings settings, WarehouseSettings warehouseSettings, Warehouse warehouse, MeterRegistry meters) {
        if (settings.url().isEmpty()) {
            return Outbox.PublicationListener.NONE;
        }
        URI url = settings.url().get();
        if (url.getHost() == null
                || url.getUserInfo() != null
                || !String.valueOf(url.getScheme()).matches("https?")) {
            throw new FreshetException(
                    ErrorCode.BAD_CONFIGURATION,
                    "freshet.lineage.url must be an http or https address with no user or password in it.");
        }
        LineageEventFactory events = new LineageEventFactory(
                settings.namespace(), warehouseSettings.landing().orElse("."));
        LineageSender sender = new LineageSender(url, settings.token(), events, QUEUE_CAPACITY, meters);
        Threads.named("lineage").newThread(sender).start();
        return (table, commit) -> LineageRun.of(warehouse.getCatalogLog().getCached(), table, commit)
                .ifPresent(sender::enqueueRun);
    }
}
