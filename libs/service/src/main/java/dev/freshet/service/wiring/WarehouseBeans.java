package dev.freshet.service.wiring;

import com.google.common.base.Throwables;
import dev.failsafe.Failsafe;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.runtime.ExponentialBackoff;
import dev.freshet.runtime.Threads;
import dev.freshet.service.settings.ResourceSettings;
import dev.freshet.service.settings.S3Settings;
import dev.freshet.service.settings.WarehouseSettings;
import dev.freshet.store.Warehouse;
import dev.freshet.store.cache.FileStoreObjects;
import dev.freshet.store.cache.LocalObjects;
import dev.freshet.store.cache.ObjectCache;
import dev.freshet.store.object.FileSystemStore;
import dev.freshet.store.object.ObjectStore;
import dev.freshet.store.object.S3Client;
import dev.freshet.store.object.S3Location;
import dev.freshet.store.object.S3Store;
import dev.freshet.tables.TableReader;
import dev.freshet.tables.TableWriter;
import dev.freshet.tables.feed.FeedViewReader;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.arc.DefaultBean;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import java.io.InterruptedIOException;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;
import java.util.concurrent.Executors;

/** Opens the warehouse that the settings name. */
@Singleton
final class WarehouseBeans {
    private static final System.Logger LOG = System.getLogger(WarehouseBeans.class.getName());
    private static final ExponentialBackoff CONNECT_BACKOFF =
            new ExponentialBackoff(Duration.ofMillis(250), Duration.ofSeconds(2));

    @Produces
    @Singleton
    SlewingClock createClock() {
        return new SlewingClock(InstantSource.system(), System::nanoTime);
    }

    @Produces
    @Singleton
    @DefaultBean
    DataDirectory acquireDataDirectory(WarehouseSettings settings) {
        return DataDirectory.acquire(settings.data());
    }

    @Produces
    @Singleton
    S3Client createS3Client(S3Settings settings) {
        String endpoint = S3Credentials.requireSetting(settings.endpoint(), "FRESHET_S3_ENDPOINT");
        try {
            return S3Client.connect(endpoint, settings.region(), S3Credentials.createProvider(settings));
        } catch (IllegalArgumentException e) {
            throw new FreshetException(
                    ErrorCode.BAD_CONFIGURATION,
                    "An S3 setting is not valid, such as FRESHET_S3_ENDPOINT: " + e.getMessage(),
                    e);
        }
    }

    @Produces
    @Singleton
    ObjectStore openStore(WarehouseSettings settings, Provider<S3Client> s3, MeterRegistry meters) {
        String location = settings.store()
                .orElseThrow(() -> new FreshetException(
                        ErrorCode.BAD_CONFIGURATION, "Set FRESHET_STORE to the store that all the services share."));
        Optional<S3Location> bucket = S3Location.parse(location);
        if (bucket.isEmpty() && location.contains("://")) {
            throw new FreshetException(
                    ErrorCode.BAD_CONFIGURATION,
                    "The store '" + location + "' is neither s3://bucket nor a directory.");
        }
        return bucket.isPresent()
                ? new MeteredStore(awaitBucket(s3.get(), bucket.get()), meters)
                : new FileSystemStore(Path.of(location));
    }

    @Produces
    @Singleton
    Warehouse openWarehouse(ObjectStore store, InstantSource clock) {
        return new Warehouse(store, clock, Executors.newSingleThreadExecutor(Threads.named("checkpoints")));
    }

    @Produces
    @Singleton
    LocalObjects createLocalObjects(
            ObjectStore store, DataDirectory directories, ResourceSettings settings, MeterRegistry meters) {
        if (store instanceof FileSystemStore fileStore) {
            return new FileStoreObjects(fileStore);
        }
        ObjectCache cache = new ObjectCache(
                store, directories.getCacheDirectory(), settings.cacheSize().asLongValue());
        meters.gauge("freshet.cache.used.bytes", cache, ObjectCache::getUsedBytes);
        return cache;
    }

    @Produces
    @Singleton
    TableReader createTableReader(LocalObjects objects, Provider<FeedViewReader> views) {
        return new TableReader(objects, views::get);
    }

    @Produces
    @Singleton
    TableWriter createTableWriter(LocalObjects objects, DataDirectory directories, InstantSource clock) {
        return new TableWriter(objects, directories.getScratchDirectory(), clock);
    }

    /** Waits for an unreachable server, which may be starting too. An error response fails the startup. */
    private static ObjectStore awaitBucket(S3Client client, S3Location location) {
        return Failsafe.with(CONNECT_BACKOFF
                        .<ObjectStore>newRetryPolicy()
                        .handleIf(failure ->
                                Throwables.getCausalChain(failure).stream().anyMatch(WarehouseBeans::isNetworkFailure))
                        .onRetryScheduled(retry -> {
                            if (retry.getAttemptCount() == 1) {
                                LOG.log(
                                        System.Logger.Level.WARNING,
                                        "Waiting for the store. "
                                                + retry.getLastException().getMessage());
                            }
                        })
                        .build())
                .get(() -> new S3Store(client, location));
    }

    private static boolean isNetworkFailure(Throwable cause) {
        return cause instanceof SocketException
                || cause instanceof InterruptedIOException
                || cause instanceof UnknownHostException;
    }
}
