package dev.freshet.service.wiring;

import dev.freshet.landing.BucketLandingArea;
import dev.freshet.landing.DirectoryLandingArea;
import dev.freshet.landing.ExternalProgram;
import dev.freshet.landing.FeedSource;
import dev.freshet.landing.LandingArea;
import dev.freshet.landing.ProgramRegistry;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.service.settings.ProgramSettings;
import dev.freshet.service.settings.WarehouseSettings;
import dev.freshet.store.object.S3Client;
import dev.freshet.store.object.S3Location;
import dev.freshet.tables.TableWriter;
import dev.freshet.tables.feed.FeedViewReader;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Opens the landing area and registers the programs that the settings name. */
@Singleton
final class FeedBeans {
    @Produces
    @Singleton
    FeedSource createFeedSource(
            WarehouseSettings settings, ProgramSettings programs, DataDirectory directories, Provider<S3Client> s3) {
        return new FeedSource(
                openLanding(settings, directories, s3),
                new ProgramRegistry(toPrograms(programs.finders()), toPrograms(programs.extractors())),
                directories.getScratchDirectory());
    }

    @Produces
    @Singleton
    FeedViewReader createFeedViews(FeedSource source, EngineFactory engines, TableWriter writer) {
        return new FeedViewReader(
                source,
                engines.openEngine(
                        "views", source.landing().getDirectory().stream().toList()),
                writer);
    }

    private static LandingArea openLanding(
            WarehouseSettings settings, DataDirectory directories, Provider<S3Client> s3) {
        String location = settings.landing()
                .orElseThrow(() -> new FreshetException(
                        ErrorCode.BAD_CONFIGURATION,
                        "Set freshet.landing to the directory or s3://bucket that files land in."));
        Optional<S3Location> bucket = S3Location.parse(location);
        if (bucket.isPresent()) {
            return new BucketLandingArea(
                    s3.get(), bucket.get(), settings.store().flatMap(S3Location::parse));
        }
        if (location.contains("://")) {
            throw new FreshetException(
                    ErrorCode.BAD_CONFIGURATION,
                    "The landing area '" + location + "' is neither s3://bucket nor a directory.");
        }
        List<Path> reserved = new ArrayList<>(List.of(directories.getRoot()));
        settings.definitions().ifPresent(reserved::add);
        settings.store()
                .filter(store -> S3Location.parse(store).isEmpty())
                .map(Path::of)
                .ifPresent(reserved::add);
        return new DirectoryLandingArea(Path.of(location), reserved);
    }

    private static Map<String, ExternalProgram> toPrograms(Map<String, ProgramSettings.Registered> settings) {
        Map<String, ExternalProgram> programs = new HashMap<>();
        settings.forEach((name, each) ->
                programs.put(name, new ExternalProgram(name, each.command(), each.timeout(), each.environment())));
        return programs;
    }
}
